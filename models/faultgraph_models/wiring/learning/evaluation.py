"""Score what users see, the findings, with every model on the same held-out runs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import torch

from faultgraph_models import gate, metrics
from faultgraph_models.scores import score
from faultgraph_models.wiring.circuit.causes import find_causes
from faultgraph_models.wiring.circuit.hypothesis import Cause
from faultgraph_models.wiring.diagnosis import node_classes
from faultgraph_models.wiring.learning.networks import Examples
from faultgraph_models.wiring.learning.training import HeldOut, LabelledRun, fine_tune, fit_baseline
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.tables import checked
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS, LABELS, PSEUDO_FAULTS, SUCCESS
from faultgraph_schema.wiring.scores import ANN, BOTH, CIRCUIT, ENOUGH_FINDINGS, PAPER_TABLE, TN_GTN

_LABELS, _FAULTS = np.array(LABELS, dtype=object), np.array(FAULTS, dtype=object)
_CURRENT = "current"


@dataclass(frozen=True, eq=False)
class ScoredRuns:
    method: str
    # For each failed node with a confirmed fault: `run`, `family`, `truth`, and each model's class.
    nodes: pd.DataFrame
    # For each of our findings that has such nodes: `confidence`, and whether most make it `right`.
    findings: pd.DataFrame
    # Labels that the limits settle, right or wrong, before any model is asked: `truth` and `said`.
    by_limits: pd.DataFrame


def judge_runs(
    held_out: HeldOut,
    runs: Sequence[LabelledRun],
    current: TnGtn | None = None,
    most_runs: int | None = None,
    progress: Progress = silent,
) -> ScoredRuns:
    """Diagnose each run as a user would have it diagnosed. Of many, take an even spread."""
    numbers = [number for number, run in enumerate(runs) if len(run.rows)]
    numbers = numbers[:: -(-len(numbers) // (most_runs or len(numbers)))]
    nodes, findings, by_limits = [], [], []
    for done, number in enumerate(numbers):
        progress("Scoring the findings", done / len(numbers))
        run, graph = runs[number], runs[number].graph
        labelled = graph.y[graph.failed] > 0
        ours, baseline = held_out.predictions(run, number)
        weighed = {BOTH: ours, CIRCUIT: np.ones_like(ours)}
        if current:
            weighed[_CURRENT] = current.probabilities(graph)
        causes = {name: find_causes(graph, given) for name, given in weighed.items()}
        said = {name: node_classes(graph, found)[0][graph.failed] for name, found in causes.items()}
        said |= {TN_GTN: _FAULTS[ours.argmax(1)], ANN: _FAULTS[baseline.argmax(1)]}
        table = pd.DataFrame({"truth": _LABELS[graph.y[graph.failed]], **said})[labelled]
        nodes.append(table.assign(run=run.key, family=run.family))
        findings += _checked_findings(graph, causes[BOTH])
        decided = (graph.y >= 0) & np.isin(graph.result, (g.PASSED, g.FAILED))
        passed = {"truth": graph.y[decided] == 0, "said": graph.result[decided] == g.PASSED}
        by_limits.append(pd.DataFrame(passed))
    progress("Scoring the findings", 1)
    checked_findings = pd.DataFrame(findings, columns=["confidence", "right"])
    return ScoredRuns(held_out.method, pd.concat(nodes), checked_findings, pd.concat(by_limits))


def _checked_findings(graph: RunGraph, causes: list[Cause]) -> list[tuple[float, bool]]:
    """Labels give a class and no place, so only the class is checked."""
    rows = []
    for cause in causes:
        labels = graph.y[np.unique(graph.read[:, cause.explains])]
        if len(truth := _LABELS[labels[labels > 0]]):
            rows.append((cause.class_confidence, np.mean(truth == cause.faults[0].diagnosis) > 0.5))
    return rows


def report(scored: ScoredRuns, current: str | None = None) -> dict[str, Any]:
    """Plain data, to be stored with the model. `current` names its rival."""
    nodes, findings, limits = scored.nodes, scored.findings, scored.by_limits
    names = {name: name for name in (BOTH, TN_GTN, CIRCUIT, ANN)}
    names |= {current: _CURRENT} if current else {}
    truth, said = nodes["truth"].to_numpy(), {n: nodes[c].to_numpy() for n, c in names.items()}
    scores = score(truth, said, np.ones(len(truth)), FAULTS, "", [], harmless=PSEUDO_FAULTS)
    called, passed = (np.where(limits[side], SUCCESS, "") for side in ("truth", "said"))
    success = metrics.class_scores(called, passed, [SUCCESS]).reset_index()
    by_class = pd.concat([*(success.assign(model=name) for name in said), scores.by_class])
    by_class = by_class.sort_values("model", key=lambda m: m.map(list(said).index), kind="stable")
    mean_f1 = scores.summary.set_index("model")["macro_f1"].to_dict()
    ours = gate.Performance.of(truth, said[BOTH], PSEUDO_FAULTS)
    sureness = findings["confidence"], findings["right"]
    return {
        "method": scored.method,
        "scores": by_class.astype(object).where(by_class.notna(), None).to_dict("records"),
        "mean_f1": mean_f1[BOTH],
        "baseline_mean_f1": mean_f1[ANN],
        "mean_f1_by_model": mean_f1,
        "compared_with": current,
        "real_faults": ours.real_faults,
        "real_faults_found": ours.found,
        "findings": len(findings),
        "findings_right": int(findings["right"].sum()),
        "confusion": scores.confusion.to_numpy().tolist(),
        "reliability": metrics.reliability(*sureness).to_dict("records"),
        "calibration_error": metrics.calibration_error(*sureness),
        "labels_against_limits": int((limits["truth"] != limits["said"]).sum()),
    }


def objection(scored: ScoredRuns | None, seen_by_current: Collection[str]) -> str | None:
    """Why the new model shouldn't replace the current one, if there is a reason."""
    if scored is None:
        return gate.objection(None, gate.Performance(0, 0, 0))
    nodes = scored.nodes
    # The current model is flattered by the labels that it was trained on.
    fresh = nodes[~nodes["family"].isin(nodes.loc[nodes["run"].isin(seen_by_current), "family"])]
    if not fresh["truth"].isin(PSEUDO_FAULTS).all():
        nodes = fresh
    new, current = (
        gate.Performance.of(nodes["truth"].to_numpy(), nodes[name].to_numpy(), PSEUDO_FAULTS)
        for name in (BOTH, _CURRENT)
    )
    if new.real_faults and len(scored.findings) < ENOUGH_FINDINGS:
        return f"only {len(scored.findings)} confirmed findings could be held out to score it"
    return gate.objection(new, current)


def paper_table(runs: Sequence[LabelledRun], seed: int, device: torch.device) -> pd.DataFrame:
    """The paper's Table 5: a random fifth of the nodes tests networks trained on 20 to 80%."""
    examples = Examples.joined([run.examples for run in runs])
    test, *fifths = np.array_split(np.random.default_rng(seed).permutation(len(examples)), 5)
    tables = []
    for used in range(1, 5):
        seen = examples[np.concatenate(fifths[:used])]
        for name, trainer in ((TN_GTN, fine_tune), (ANN, fit_baseline)):
            said = trainer(seen, seed, device).logits(examples[test]).argmax(1)
            scores = metrics.class_scores(_FAULTS[examples.y[test].numpy()], _FAULTS[said], FAULTS)
            tables.append(scores.reset_index().assign(training=f"{20 * used}%", model=name))
    return checked(PAPER_TABLE, pd.concat(tables))
