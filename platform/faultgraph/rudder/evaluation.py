"""Scoring a kind of model on a rig's labelled runs. Nothing is stored."""

from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.rudder.catalogue import labelled
from faultgraph.store import Store
from faultgraph_cypher.rudder import views
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_models.scores import Scores
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import BLEND, Settings

if TYPE_CHECKING:
    from faultgraph_models.rudder.validation.folds import Folds

_FOLDS, _PAPER_FOLDS, _MOST_FOLDS = 5, 10, 50


def evaluate(
    store: Store,
    rig: str,
    model: str = BLEND,
    *,
    label: str | None = None,
    folds: str | None = None,
    paper: bool = False,
    baselines: bool = True,
    seed: int = 0,
    thresholds: tuple[float, float] | None = None,
    window: int | None = None,
    device: str = "auto",
) -> Scores:
    """Hold out whole units or runs, each value of the column `folds`, or as the `paper`."""
    settings = Settings(model, seed, thresholds, window)
    moments, split = _split(store, rig, label, folds, paper, seed)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.rudder.validation.baselines import BASELINES
    from faultgraph_models.rudder.validation.evaluation import evaluate

    beside = BASELINES if baselines else {}
    return evaluate(moments, split, settings, beside, choose_device(device), store.progress)


def ablate(
    store: Store,
    rig: str,
    *,
    label: str | None = None,
    folds: str | None = None,
    paper: bool = False,
    seed: int = 0,
    thresholds: tuple[float, float] | None = None,
    window: int | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """The graph model under each reduction and edge test, with its edge counts."""
    settings = Settings(seed=seed, thresholds=thresholds, window=window)
    moments, split = _split(store, rig, label, folds, paper, seed)

    from faultgraph_models.devices import choose_device
    from faultgraph_models.rudder.validation.ablations import ablate

    return ablate(moments, split, settings, choose_device(device), store.progress)


def _split(
    store: Store, rig: str, label: str | None, column: str | None, paper: bool, seed: int
) -> tuple[Moments, "Folds"]:
    from faultgraph_models.rudder.validation import folds

    if column and paper:
        raise FaultgraphError(
            "Hold out the values of a column, or moments as the paper does, not both."
        )
    found, stored, moments = labelled(store, rig)
    if columns := list(found.description.label_columns):
        if label not in columns:
            advice = Remedy(f"Choose one of {', '.join(columns)}", "label")
            raise FaultgraphError(
                "This rig has several labels, and one is scored at a time.", advice
            )
        moments = replace(moments.of_label(label), layout=replace(found.layout, label_columns={}))
    if paper:
        return moments, folds.at_random(moments, _PAPER_FOLDS, seed)
    if column is None:
        no_runs = found.description.run is None
        return moments, folds.honest_folds(moments, _FOLDS, seed, files_are_runs=no_runs)
    names = _fold_names(store, found, stored, column)
    return moments, folds.by_column(moments, names.to_numpy(), f"each value of '{column}'")


def _fold_names(store: Store, rig: Rig, stored: list[RigRun], column: str) -> pd.Series:
    if column in (rig.description.run, rig.description.unit):
        of_runs = [run.name if column == rig.description.run else run.unit for run in stored]
        names = pd.Series(of_runs).repeat([len(run) for run in stored])
    else:
        names = store.database.read(lambda tx: views.read_column(tx, stored, column))
    if names.isna().any():
        raise FaultgraphError(
            f"{names.isna().sum():,} of {len(names):,} moments have no value in a stored "
            f"column '{column}'. Folds need one for every moment of the labelled runs."
        )
    names = names.map(str)
    if not 2 <= names.nunique() <= _MOST_FOLDS:
        raise FaultgraphError(
            f"The column '{column}' has {names.nunique():,} values, and folds need from 2 "
            f"to {_MOST_FOLDS}."
        )
    return names
