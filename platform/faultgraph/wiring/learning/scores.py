"""A wiring model's held-out figures, from the record that is stored with it."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from faultgraph_schema.tables import checked
from faultgraph_schema.wiring.classes import FAULTS, PLAIN_NAMES
from faultgraph_schema.wiring.scores import CLASS_SCORES, ENOUGH_FINDINGS


@dataclass(frozen=True, eq=False)
class Scores:
    """Each failed node counts with the class of its finding. Every model saw the same runs."""

    method: str
    by_class: pd.DataFrame
    # Over Fault1 to Fault4: ours, and the paper's plain ANN's.
    mean_f1: float
    baseline_mean_f1: float
    real_faults: int
    real_faults_found: int
    confusion: pd.DataFrame
    reliability: pd.DataFrame
    calibration_error: float
    # Labels that call a passing node a fault or a failing one Success. They aren't trained on.
    labels_against_limits: int
    # A model of stored format 1 was scored on its network alone, and has none of the rest.
    mean_f1_by_model: dict[str, float] = field(default_factory=dict)
    # The model that was current, whose figures stand in the tables under its own name.
    compared_with: str | None = None
    # Those with confirmed nodes, and how many of them have the confirmed class.
    findings: int | None = None
    findings_right: int | None = None

    @property
    def too_few(self) -> bool:
        return (self.real_faults if self.findings is None else self.findings) < ENOUGH_FINDINGS


def scores_from(record: dict[str, Any]) -> Scores | None:
    if "scores" not in record:
        return None
    by_class = pd.DataFrame(record["scores"])
    names = [PLAIN_NAMES[fault] for fault in FAULTS]
    given = record | {
        "by_class": checked(CLASS_SCORES, by_class.assign(name=by_class["class"].map(PLAIN_NAMES))),
        "confusion": pd.DataFrame(record["confusion"], index=names, columns=names),
        "reliability": pd.DataFrame(record["reliability"]),
    }
    return Scores(**{one.name: given[one.name] for one in fields(Scores) if one.name in given})
