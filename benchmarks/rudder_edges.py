"""What edges bring the graph model: the paper's, none, and two kinds that aren't the paper's.

python -m benchmarks.rudder_edges DATA
"""

import sys
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from benchmarks.rudder_rigs import TASKS, show
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.inputs.features import Features, Scaler
from faultgraph_models.rudder.network.graph_model import Examples, GraphModel
from faultgraph_models.rudder.network.hgann import MetaPathGraph, View
from faultgraph_models.rudder.training import classes_of, examples_of
from faultgraph_models.rudder.validation.evaluation import trials
from faultgraph_models.rudder.validation.folds import Folds, by_column
from faultgraph_models.scores import score
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import Settings

_ALIKE = 5


def without_edges(examples: Examples) -> Examples:
    return replace(examples, paths={name: path[:, :0] for name, path in examples.paths.items()})


def with_relations(examples: Examples, moments: Moments, health: Health) -> Examples:
    """One step along the learned relations: each parameter less what its partners predict."""
    behaviour = health.behaviour
    residuals = health.offsets(moments) @ behaviour.relations.few / behaviour.few_spread
    given = np.hstack([examples.features.condition, np.arcsinh(residuals) / 2])
    return replace(examples, features=replace(examples.features, condition=given))


def with_like_moments(known: Examples, runs: np.ndarray, shown: Examples) -> Examples:
    """One graph of both, in which each moment attends to its likest of other training runs."""
    parts = zip(vars(known.features).values(), vars(shown.features).values(), strict=True)
    features = Features(*map(np.concatenate, parts))
    run = np.concatenate([runs, np.full(len(shown.features), -1)])
    paths = {}
    for name in known.layout.others:
        own = features.own[:, known.layout.columns[name]]
        sources = np.empty((len(own), _ALIKE), int)
        for number in np.unique(run):
            others = np.flatnonzero(runs != number)
            sources[run == number] = others[
                KDTree(own[others]).query(own[run == number], _ALIKE)[1]
            ]
        paths[name] = np.stack([sources.ravel(), np.arange(len(own)).repeat(_ALIKE)])
    targets = np.concatenate([known.targets, np.full(len(shown.features), -1)])
    return replace(known, features=features, paths=paths, targets=targets)


def compare_edges(moments: Moments, folds: Folds, settings: Settings) -> dict[str, float]:
    """One network for each kind and fold, all trained equally long."""
    classes, truth = classes_of(moments), []
    said: dict[str, list[np.ndarray]] = {}
    for trial in trials(moments, folds):
        scaler = Scaler.fit(trial.training)
        linker = Linker.fit(trial.training, scaler.features(trial.training), settings)
        health, _ = Health.fit(trial.training, scaler)
        known, shown = (
            examples_of(it, scaler, linker, classes) for it in (trial.training, trial.shown)
        )
        bare = without_edges(known), without_edges(shown)
        joined = with_like_moments(known, trial.training.run, shown)
        kinds = {
            "the paper's": (known, shown),
            "none": bare,
            "learned relations": (
                with_relations(bare[0], trial.training, health),
                with_relations(bare[1], trial.shown, health),
            ),
            "like moments": (joined, joined),
        }
        for kind, (train, test) in kinds.items():
            with _ageless() if kind == "like moments" else nullcontext():
                network = GraphModel.fit(train, np.flatnonzero(train.targets >= 0), settings.seed)
                logits = network.logits(moments.layout, test.features, test.paths)
            said.setdefault(kind, []).append(logits[-len(trial.shown) :].argmax(axis=1))
        truth.append(trial.shown.labels)
    labels = np.hstack(truth)
    named = {kind: np.array(classes, object)[np.hstack(parts)] for kind, parts in said.items()}
    summary = score(labels, named, np.ones(len(labels)), classes, folds.held_out, []).summary
    return dict(zip(summary["model"], summary["macro_f1"].round(4), strict=True))


def _ageless() -> AbstractContextManager[object]:
    """An edge into another run has no age, so each counts as one moment old."""
    view = MetaPathGraph.view

    def ageless(graph: MetaPathGraph, moments: np.ndarray) -> View:
        found = view(graph, moments)
        return replace(found, age=(found.age != 0).float())

    return mock.patch.object(MetaPathGraph, "view", ageless)


def main(data: Path) -> None:
    rows = {}
    for task in TASKS:
        moments, fold = task.read(data)
        split = by_column(moments, fold % 2, "the data's odd and even folds")
        rows[f"{task.rig}, {task.label}"] = compare_edges(moments, split, Settings())
        print(task.label, rows[f"{task.rig}, {task.label}"], file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    show("Real rigs: macro-F1 of one network, by the edges that it is given", table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
