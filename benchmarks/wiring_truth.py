"""Score a stored wiring diagnosis against a simulator's `truth/` files."""

import re
from pathlib import Path

import pandas as pd

from faultgraph.wiring.api import Wiring
from faultgraph.words import Run
from faultgraph_models.metrics import calibration_error, class_scores
from faultgraph_schema.wiring.classes import FAULTS, PSEUDO_FAULTS, REAL_FAULTS


def score(wiring: Wiring, run: Run, truth_folder: Path) -> dict[str, float]:
    truth = pd.read_csv(truth_folder / f"{run.name}-nodes.csv")
    causes = pd.read_csv(truth_folder / f"{run.name}-causes.csv")
    nodes = wiring.nodes(run)[["node", "diagnosis", "confidence"]].merge(truth, on="node")
    f1 = class_scores(nodes["label"], nodes["diagnosis"], FAULTS)["f1"]
    failed, real = nodes[nodes["diagnosis"].isin(FAULTS)], nodes[nodes["label"].isin(REAL_FAULTS)]
    masked = truth.loc[truth["masked"].astype(bool), "node"]

    findings = wiring.findings(run)
    hits = matches(findings, causes)
    right = hits.any(axis=1)
    return {
        "mean F1": f1.mean(),
        **{f"F1 {fault}": f1[fault] for fault in FAULTS},
        "causes": len(causes),
        "causes found": hits.any().mean(),
        "findings": len(findings),
        "findings right": right.mean(),
        "masked nodes": len(masked),
        "masked on retest list": masked.isin(wiring.retest_list(run)["node"]).mean(),
        "real called pseudo": real["diagnosis"].isin(PSEUDO_FAULTS).mean(),
        "calibration error, nodes": calibration_error(
            failed["confidence"], failed["diagnosis"] == failed["label"]
        ),
        "calibration error, findings": calibration_error(findings["confidence"], right),
    }


def matches(findings: pd.DataFrame, causes: pd.DataFrame) -> pd.DataFrame:
    """[findings, causes]: the class is right, and one place that it names is the whole place."""
    places = [
        [set(re.split(r"[\s,;]+", place)) for place in where.split(" or ")]
        for where in findings["where"]
    ]
    return pd.DataFrame(
        [
            diagnosis == label and any(set(where.split()) <= place for place in named)
            for label, where in zip(causes["label"], causes["where"], strict=True)
        ]
        for diagnosis, named in zip(findings["diagnosis"], places, strict=True)
    )
