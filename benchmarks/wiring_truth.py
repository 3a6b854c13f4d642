"""Set a wiring diagnosis against a simulator's truth."""

from collections.abc import Mapping, Sequence

import pandas as pd

from faultgraph_models.metrics import calibration_error, class_scores
from faultgraph_schema.wiring.classes import FAULTS, PSEUDO_FAULTS, REAL_FAULTS, SHORT, SUCCESS
from faultgraph_schema.wiring.findings import LEAK, PART, Diagnosis, Finding


def matched(
    findings: Sequence[Finding], causes: pd.DataFrame, net_of: Mapping[str, int]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The findings with whether each is `right`, and the causes with whether each is `found`.

    A finding is right where its class is a cause's and it names that cause's place, and it counts
    for one cause. No reading places a leak or a short along its net, so there the net will do.
    """
    found, right = pd.Series(False, causes.index), []
    at = [set(where.split()) for where in causes["where"]]
    by_net = ((causes["label"] == SHORT) & (causes["kind"] != PART)) | (causes["kind"] == LEAK)
    listed = list(zip(causes.index, causes["label"], at, by_net, strict=True))
    for finding in findings:
        named = {name for _, name in finding.places}
        nets = {net_of.get(name) for name in named}
        fitting = (
            row
            for row, label, place, on_net in listed
            if label == finding.diagnosis
            and (place <= named or (on_net and {net_of[pin] for pin in place} <= nets))
            and not found[row]
        )
        row = next(fitting, None)
        right.append(row is not None)
        if row is not None:
            found[row] = True
    said = [(one.kind, one.diagnosis, one.where, one.confidence) for one in findings]
    table = pd.DataFrame(said, columns=["kind", "diagnosis", "where", "confidence"])
    return table.assign(right=right), causes.assign(found=found)


def labelled(diagnosis: Diagnosis, truth: pd.DataFrame) -> pd.DataFrame:
    """The nodes' truth, with what was `said` of each and whether it is on the `retest` list."""
    said = diagnosis.nodes[["node", "label"]].rename(columns={"label": "said"})
    retest = {node for finding in diagnosis.findings for node in finding.retest}
    return truth.merge(said, on="node").assign(retest=lambda rows: rows["node"].isin(retest))


def finding_figures(findings: pd.DataFrame, causes: pd.DataFrame) -> dict[str, float]:
    visible = causes[causes["visible"]]
    return {
        "visible causes": len(visible),
        "causes found": visible["found"].mean(),
        "findings": len(findings),
        "findings right": findings["right"].mean(),
        "calibration error": calibration_error(findings["confidence"], findings["right"]),
    }


def mean_f1(truth: pd.Series, said: pd.Series) -> float:
    scores = class_scores(truth, said, FAULTS)
    return scores.loc[scores["support"] > 0, "f1"].mean()


def node_figures(nodes: pd.DataFrame) -> dict[str, float]:
    real, masked = nodes[nodes["label"].isin(REAL_FAULTS)], nodes[nodes["masked"]]
    called_pseudo = real["said"].isin(PSEUDO_FAULTS)
    return {
        "mean F1": mean_f1(nodes["label"], nodes["said"]),
        "real called pseudo, in plain view": called_pseudo[~real["masked"]].mean(),
        "real called pseudo, behind the set-up too": called_pseudo.mean(),
        "masked on the retest list": masked["retest"].mean(),
        "of those that failed": masked.loc[masked["label"] != SUCCESS, "retest"].mean(),
    }
