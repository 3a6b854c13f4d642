"""A rig's stored models."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from faultgraph import model_life
from faultgraph.rudder.catalogue import find_rig, in_batches, is_outdated, load_model
from faultgraph.rudder.units import record_units
from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import diagnoses, rigs, runs
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.transaction import Transaction
from faultgraph_models.rudder.life import FEWEST_FAILED
from faultgraph_models.scores import Scores
from faultgraph_rules.rudder.verdicts import supported_rate
from faultgraph_schema.errors import ConflictError, NotFoundError
from faultgraph_schema.rudder import tables
from faultgraph_schema.tables import table

# With fewer, no unit was held out.
_FEWEST_UNITS = 3


@dataclass(frozen=True, eq=False)
class ModelReport:
    name: str
    current: bool
    created: datetime.datetime
    # Why it was judged worse than the model that was current when it was trained.
    objection: str | None
    classes: list[str]
    trained_on: list[str]
    # Runs labelled healthy, but so unlike the others that they were left out of what is healthy.
    odd_runs: list[str]
    # While there is one, in which a fault could go unnoticed, no run is called healthy.
    unchecked_subsystems: list[str]
    # The rate of false alarms that was asked for. None for a model of an earlier release.
    false_alarms: float | None
    # How many healthy runs were marked while they were held out, and of how many.
    marked_runs: int
    healthy_runs: int
    # How many units they were of. None where runs name no unit.
    healthy_units: int | None
    # Pairs of classes that held-out runs didn't tell apart.
    alike: list[list[str]]
    # How many failed units it learned life from, and its held-out error in runs.
    failed_units: int
    life_error: float | None
    # How far the sensors move the forecast from that by age alone, from 0 to 1.
    sensors_in_life: float | None
    window: int
    # For each meta-path, the distance and Pearson thresholds, and its weight β.
    thresholds: dict[str, list[float]]
    meta_path_weights: dict[str, float]
    # Each member's share in the blend.
    shares: dict[str, float]
    # The share of training moments with no neighbour.
    without_edge: float
    # As `tables.PARAMETERS`: each one's healthy band, and the shift that would be noticed.
    healthy_range: pd.DataFrame
    # As `tables.CHANGED_VERDICTS`: the stored verdicts that it disagreed with when it was trained.
    changes: pd.DataFrame
    # From validation inside the training runs. None for a model of healthy runs alone.
    scores: Scores | None
    # With several labels, those of each. `scores` and `shares` are then the first one's.
    scores_by_label: dict[str, Scores]

    @property
    def remarks(self) -> list[str]:
        """What it can and can't be trusted for, in sentences."""
        if self.false_alarms is None:
            return ["It is from an earlier release, and gives no all-clear. Diagnose again."]
        said = self._of_false_alarms(self.false_alarms)
        if names := ", ".join(self.unchecked_subsystems):
            said.append(
                f"It can't vouch for {names}, so no run will be called healthy. Check the healthy "
                "runs."
            )
        if names := ", ".join(self.odd_runs):
            said.append(f"Labelled healthy, but unlike the others, and left out of them: {names}.")
        said += [
            f"Held-out runs don't tell {b} from {a}, so "
            + (f"{b} is never named." if a == self.classes[0] else "a run is given only one.")
            for a, b in self.alike
        ]
        if self.life_error is not None:
            said.append(
                f"Life left is learned from {self.failed_units:,} failed units. Held out, it is "
                f"{self.life_error:.1f} runs off in the second half of a usual life."
            )
            said.append(
                f"The sensors have {self.sensors_in_life:.0%} of the say in it, and age the rest."
                if self.sensors_in_life
                else "The sensors add nothing to it that held-out units bear out: it goes by age."
            )
        elif self.failed_units:
            said.append(f"Life left takes {FEWEST_FAILED} failed units, not {self.failed_units}.")
        return said

    def _of_false_alarms(self, rate: float) -> list[str]:
        asked, units = (
            f"False alarms: {rate * 100:g}% of healthy runs were asked for",
            self.healthy_units,
        )
        takes = f"It takes {math.ceil(1 / rate) - 1:,} to promise {rate * 100:g}%."
        if units is not None and units < _FEWEST_UNITS:
            return [
                f"{asked}, but too few units can promise nothing: most runs of another unit may be "
                f"refused. Train on at least {_FEWEST_UNITS} units. {takes}"
            ]
        said = [
            f"{asked}, and {self.marked_runs:,} of {self.healthy_runs:,} had no all-clear while "
            f"held out ({self.marked_runs / max(self.healthy_runs, 1):.1%})."
        ]
        if units is None:
            said.append("The runs name no unit, so that says nothing of another specimen.")
        if (supported := supported_rate(units or self.healthy_runs)) > rate:
            few = "units" if units else "runs"
            said.append(f"So few healthy {few} can only promise {supported:.0%}. {takes}")
        return said


def report_of(model: StoredModel) -> ModelReport:
    details = model.details
    marked_runs, healthy_runs = details.get("marked", (0, 0))
    failed_units, life_error = details.get("life", (0, None))
    return ModelReport(
        model.name,
        model.current,
        model.created,
        model.objection,
        details["classes"],
        details["trained_on"],
        details.get("odd_runs", []),
        details.get("unchecked_subsystems", []),
        None if is_outdated(model) else details["false_alarms"],
        marked_runs,
        healthy_runs,
        details.get("healthy_units"),
        details.get("alike", []),
        failed_units,
        life_error,
        details.get("sensors_in_life"),
        details["window"],
        details["thresholds"],
        details["meta_path_weights"],
        details["shares"],
        details["without_edge"],
        table(tables.PARAMETERS, details["healthy_range"]),
        table(tables.CHANGED_VERDICTS, details.get("changes")),
        details["scores"] and Scores.from_record(details["scores"]),
        {name: Scores.from_record(it) for name, it in details.get("scores_by_label", {}).items()},
    )


def scope_of(rig: Rig) -> model_life.Scope:
    def forget(tx: Transaction, model: StoredModel, keys: Sequence[str]) -> None:
        for key in keys:
            diagnoses.forget_model(tx, key, model.name)

    return model_life.Scope(
        rig.key,
        lock=lambda tx: rigs.lock_rig(tx, rig.name),
        batches=lambda tx: [[run.key for run in it] for it in in_batches(runs.list_runs(tx, rig))],
        forget=forget,
        before_removing=lambda tx, model: rigs.delete_relations(tx, model.key),
        after_choosing=lambda tx: record_units(tx, rig),
        may_be_empty=True,
    )


def require_model(tx: Transaction, rig: Rig, name: str | None) -> StoredModel:
    """With no name, the current one."""
    if name is not None:
        return model_store.find_model(tx, rig.key, name)
    if current := model_store.current_model(tx, rig.key):
        return current
    lack = "for its present description" if model_store.list_models(tx, rig.key) else "yet"
    raise NotFoundError(
        f"The rig '{rig.name}' has no model {lack}. Train one with `faultgraph rudder train`."
    )


def list_models(store: Store, rig: str) -> pd.DataFrame:
    """Oldest first, each with its training runs, its validation score and any `objection`."""

    def describe(model: StoredModel) -> dict[str, Any]:
        it = report_of(model)
        scored = (
            {"macro_f1": it.scores.macro_f1, "held_out": it.scores.held_out} if it.scores else {}
        )
        return scored | {
            "classes": it.classes,
            "runs": len(it.trained_on),
            "trained_on": it.trained_on,
        }

    return model_life.listed(store, scope_of(find_rig(store, rig)), tables.MODEL_SCORES, describe)


def model_report(store: Store, rig: str, name: str | None = None) -> ModelReport:
    """With no name, the current one."""
    found = find_rig(store, rig)
    return report_of(store.database.read(lambda tx: require_model(tx, found, name)))


def learned_relations(store: Store, rig: str, name: str | None = None) -> pd.DataFrame:
    """As `tables.RELATIONS`: what each parameter follows when the rig is healthy."""
    found = find_rig(store, rig)
    return store.database.read(
        lambda tx: rigs.read_relations(tx, require_model(tx, found, name).key)
    )


def use_model(store: Store, rig: str, name: str) -> None:
    """Make it current. Runs that it has diagnosed show its diagnoses again."""
    found = find_rig(store, rig)
    model = store.database.read(lambda tx: require_model(tx, found, name))
    if not is_outdated(model) and not store.database.read(
        lambda tx: load_model(tx, model).health.layout.matches(found.layout)
    ):
        raise ConflictError(
            f"{name} was trained under another description of '{rig}'. Load that one again, or "
            "train a new model."
        )
    model_life.use(store, scope_of(found), name)


def remove_model(store: Store, rig: str, name: str) -> None:
    """With its windows, edges, relations and diagnoses. Runs and confirmations stay."""
    model_life.remove(store, scope_of(find_rig(store, rig)), name)
    store.database.write(lambda tx: record_units(tx, rigs.lock_rig(tx, rig)))
