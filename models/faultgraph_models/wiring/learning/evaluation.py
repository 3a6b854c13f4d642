"""Score what users see, the findings, with every model on the same held-out runs."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import torch

from faultgraph_models import gate, metrics
from faultgraph_models.scores import score
from faultgraph_models.wiring.circuit.hypothesis import Cause
from faultgraph_models.wiring.learning.lessons import lessons
from faultgraph_models.wiring.learning.tensors import Examples
from faultgraph_models.wiring.learning.training import (
    CPU,
    FEWER_LABELS,
    HeldOut,
    LabelledRun,
    fine_tune,
    fit_baseline,
    train,
)
from faultgraph_models.wiring.learning.weighing import (
    MOST_REAL_FAULTS_LOST,
    WEIGHTS,
    Predicted,
    fit_weight,
)
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import CIRCUIT_ALONE, NetworkWeight, TnGtn
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.tables import checked
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS, LABELS, PSEUDO_FAULTS, SUCCESS
from faultgraph_schema.wiring.scores import ANN, BOTH, CIRCUIT, ENOUGH_FINDINGS, PAPER_TABLE, TN_GTN

_LABELS, _FAULTS = np.array(LABELS, dtype=object), np.array(FAULTS, dtype=object)
_CURRENT, _NO_LABELS, _FEWER = "current", "no labels", "fewer labels"
# Scoring diagnoses each run several times over, so of more runs than this it takes a spread.
_MOST_RUNS_SCORED = 12
# A model that gains this much mean F1 may call a few more real faults the set-up's. The rules ask
# for a pass on those pins whatever they are called.
_WORTH_A_FEW_REAL_FAULTS = 0.05


@dataclass(frozen=True, eq=False)
class ScoredRuns:
    method: str
    # For each failed node with a confirmed fault: `run`, `family`, `truth`, and each model's class.
    nodes: pd.DataFrame
    # For each of our findings that has such nodes: `confidence`, and whether most make it `right`.
    findings: pd.DataFrame
    # Labels that the limits settle, right or wrong, before any model is asked: `truth` and `said`.
    by_limits: pd.DataFrame
    # As fitted, by whether a design has wires.
    weights: dict[bool, NetworkWeight] = field(default_factory=dict)
    # How many labels each held-out model was trained on, on average.
    labels: int = 0


def learn(
    runs: Sequence[LabelledRun],
    current: TnGtn | None = None,
    seed: int = 0,
    device: torch.device = CPU,
    progress: Progress = silent,
) -> tuple[TnGtn, ScoredRuns | None]:
    """A model that is trained on every label, with its held-out scores beside `current`'s."""
    model, held_out = train(runs, seed, device, progress)
    if held_out is None:
        return model, None
    scored = judge_runs(held_out, runs, current, progress=progress)
    return model.with_network_weights(scored.weights), scored


def judge_runs(
    held_out: HeldOut,
    runs: Sequence[LabelledRun],
    current: TnGtn | None = None,
    *,
    most_runs: int = _MOST_RUNS_SCORED,
    among: Mapping[bool, Sequence[NetworkWeight]] | None = None,
    progress: Progress = silent,
) -> ScoredRuns:
    """Fit the network's weight, and diagnose each run as a user would have it diagnosed."""
    numbers = [number for number, run in enumerate(runs) if len(run.rows)]
    numbers = numbers[:: -(-len(numbers) // most_runs)]
    graphs = {number: runs[number].graph for number in numbers}
    ours = {n: Predicted(graph, held_out.probabilities(graph, n)) for n, graph in graphs.items()}
    weights = {}
    for has_wires in sorted({graph.has_wires for graph in graphs.values()}):
        progress("Weighing the network against the circuit")
        alike = [one for one in ours.values() if one.graph.has_wires == has_wires]
        weights[has_wires] = fit_weight(alike, among[has_wires] if among else WEIGHTS)

    nodes, findings, by_limits = [], [], []
    for done, (number, graph) in enumerate(graphs.items()):
        progress("Scoring the findings", done / len(numbers))
        weight = weights[graph.has_wires]
        said = _classes(held_out, number, ours[number], weight, current)
        table = pd.DataFrame(said | _symptoms(graph, ours[number].nodes))
        nodes.append(table.assign(run=runs[number].key, family=runs[number].family))
        findings += _checked_findings(graph, ours[number].causes(weight))
        decided = (graph.y >= 0) & np.isin(graph.result, (g.PASSED, g.FAILED))
        passed = {"truth": graph.y[decided] == 0, "said": graph.result[decided] == g.PASSED}
        by_limits.append(pd.DataFrame(passed))
    progress("Scoring the findings", 1)
    return ScoredRuns(
        held_out.method,
        pd.concat(nodes),
        pd.DataFrame(findings, columns=["confidence", "right"]),
        pd.concat(by_limits),
        weights,
        round(np.mean([fold.labels for fold in held_out.folds])),
    )


def _classes(
    held_out: HeldOut, number: int, ours: Predicted, weight: NetworkWeight, current: TnGtn | None
) -> dict[str, np.ndarray]:
    """What each model says of one run's labelled nodes."""
    graph, alone = ours.graph, ours.causes(CIRCUIT_ALONE)
    said = {
        "truth": ours.truth,
        BOTH: ours.said(weight),
        TN_GTN: ours.likeliest(),
        CIRCUIT: ours.said(CIRCUIT_ALONE),
        ANN: ours.likeliest(held_out.baseline_logits(graph, number)),
    }
    others = {_CURRENT: current} if current else {}
    if held_out.folds[0].with_fewer:
        others[_NO_LABELS] = TnGtn.starter()
        fewer = Predicted(graph, held_out.probabilities(graph, number, fewer=True), alone)
        said |= {_FEWER: fewer.said(weight), _FEWER + TN_GTN: fewer.likeliest()}
    for name, model in others.items():
        other = Predicted(graph, model.probabilities(graph), alone)
        said[name] = other.said(model.network_weights[graph.has_wires])
        said[name + TN_GTN] = other.likeliest()
    return said


def _symptoms(graph: RunGraph, nodes: np.ndarray) -> dict[str, np.ndarray]:
    """How each of these nodes failed, in words, and the value that it failed with."""
    rows = np.flatnonzero(graph.outcome > g.ASSUMED)[::-1]
    row_of = np.zeros(len(graph.result), int)
    for end in graph.read:
        row_of[end[rows]] = rows
    row = row_of[nodes]
    symptom = np.select(
        [~graph.conducting[row], graph.outcome[row] == g.HIGH], ["leak", "read high"], "read open"
    )
    return {"symptom": symptom, "ohms": graph.value[row]}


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
    learned = []
    if current:
        compared = nodes.rename(columns={_CURRENT: "was", BOTH: "now"})
        learned = lessons(compared, scored.weights, current)
    return {
        "learned": learned,
        "gain": _gain(scored),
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


def _gain(scored: ScoredRuns) -> list[dict[str, float]]:
    """Mean F1 with none of the labels, with some, and with all."""
    nodes = scored.nodes
    if _FEWER not in nodes:
        return []

    def f1(name: str) -> float:
        said = nodes[name].to_numpy()
        return gate.Performance.of(nodes["truth"].to_numpy(), said, PSEUDO_FAULTS).mean_f1

    steps = [
        (0, _NO_LABELS, _NO_LABELS + TN_GTN),
        (round(FEWER_LABELS * scored.labels), _FEWER, _FEWER + TN_GTN),
        (scored.labels, BOTH, TN_GTN),
    ]
    return [
        {"labels": labels, BOTH: f1(both), TN_GTN: f1(alone), CIRCUIT: f1(CIRCUIT)}
        for labels, both, alone in steps
    ]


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
    gains_much = new.mean_f1 > current.mean_f1 + _WORTH_A_FEW_REAL_FAULTS
    return gate.objection(new, current, slack=MOST_REAL_FAULTS_LOST if gains_much else 0)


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
