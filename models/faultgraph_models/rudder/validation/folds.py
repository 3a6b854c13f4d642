"""Splitting moments so that nothing held out has a twin in training."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from faultgraph_models.rudder.features import CONTEXT
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.moments import Moments

NEVER_HELD_OUT = -1
WHOLE_UNITS, WHOLE_RUNS = "whole units", "whole runs"
AT_RANDOM = "moments at random, as in the paper"


@dataclass(frozen=True)
class Folds:
    # The fold in which each moment is held out.
    fold: np.ndarray
    # For each fold, the moments that it may learn from.
    training: list[np.ndarray]
    # What is held out, in words.
    held_out: str
    # Classes that no fold can both learn and test.
    unvalidated: list[str]

    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Masks of each fold's training moments and its held-out ones."""
        return [(train, self.fold == number) for number, train in enumerate(self.training)]

    @property
    def notes(self) -> list[str]:
        """What scores on these folds don't show."""
        notes = [
            f"'{label}' occurs in only one of the parts that are kept whole, so it can't be "
            "validated. Record it again, in another run."
            for label in self.unvalidated
        ]
        if self.held_out == AT_RANDOM:
            notes.append("Held-out moments have their neighbours in training, which flatters.")
        elif self.held_out != WHOLE_UNITS:
            notes.append("Whole units weren't held out, so the scores cover known specimens only.")
        return notes


def _groups_of_class(moments: Moments, groups: np.ndarray) -> pd.Series:
    labelled = moments.labelled
    return pd.Series(groups[labelled]).groupby(moments.labels[labelled]).nunique()


def by_column(moments: Moments, names: np.ndarray, held_out: str) -> Folds:
    """Each distinct name is one fold."""
    fold, distinct = pd.factorize(names, sort=True)
    spread = _groups_of_class(moments, fold)
    training = [fold != number for number in range(len(distinct))]
    return Folds(fold, training, held_out, list(spread.index[spread < 2]))


def by_group(moments: Moments, count: int, seed: int, held_out: str) -> Folds:
    """Whole groups, dealt out so that each class is spread over as many folds as it can be."""
    labelled = moments.labelled
    table = pd.crosstab(moments.groups[labelled], moments.labels[labelled])
    table = table.sample(frac=1, random_state=seed)
    is_lone = (table > 0).sum() < 2
    shares = (table / table.sum()).loc[:, ~is_lone]
    # A group that holds all there is of some class stays in training.
    shares = shares[(table.loc[:, is_lone] == 0).all(axis=1)]
    filled = np.zeros((min(count, len(shares)), shares.shape[1]))
    fold_of = {}
    for row in np.argsort(-shares.to_numpy().max(axis=1, initial=0), kind="stable"):
        share = shares.iloc[row].to_numpy()
        emptiest = fold_of[shares.index[row]] = np.argmin(filled @ share + 1e-9 * filled.sum(1))
        filled[emptiest] += share
    fold = pd.Series(moments.groups).map(fold_of).fillna(NEVER_HELD_OUT).to_numpy(int)
    training = [fold != number for number in range(len(filled))]
    return Folds(fold, training, held_out, list(table.columns[is_lone]))


def by_stretch(moments: Moments, count: int) -> Folds:
    """Cut each spell of one label into contiguous stretches, with a gap around the held-out one."""
    labels = pd.Series(moments.labels).mask(~moments.labelled).groupby(moments.run).ffill()
    codes = pd.factorize(labels)[0]
    spell = np.cumsum(moments.starts | (codes != np.roll(codes, 1))) - 1
    length = np.bincount(spell)[spell]
    place = np.arange(len(moments)) - np.searchsorted(spell, spell)
    fold = np.where(length >= 2 * count, place * count // length, NEVER_HELD_OUT)
    gap = np.clip(length // (2 * count), 1, CONTEXT)
    training = []
    for number in range(count):
        start, end = (-(-edge * length // count) for edge in (number, number + 1))
        training.append((fold < 0) | (place < start - gap) | (place >= end + gap))
    tested = set(moments.labels[fold >= 0])
    untested = sorted(set(moments.labels[moments.labelled]) - tested)
    return Folds(fold, training, "contiguous stretches, with a gap around each", untested)


def at_random(moments: Moments, count: int, seed: int) -> Folds:
    """The paper's protocol. A held-out moment's neighbours in time are in training."""
    fold = np.random.default_rng(seed).permutation(len(moments)) % count
    return by_column(moments, fold, AT_RANDOM)


def honest_folds(moments: Moments, count: int, seed: int, *, files_are_runs: bool = False) -> Folds:
    """Whole units, or failing that whole runs, or failing that stretches of runs."""
    classes = len(set(moments.labels[moments.labelled]))
    choices = [(moments, WHOLE_RUNS)]
    if moments.units is not None:
        choices.insert(0, (replace(moments, groups=moments.units), WHOLE_UNITS))
    for grouped, held_out in choices:
        if files_are_runs and _groups_of_class(grouped, grouped.groups).min() < 3:
            continue
        folds = by_group(grouped, count, seed, held_out)
        tested = set(moments.labels[(folds.fold >= 0) & moments.labelled])
        if len(folds.training) >= 2 and len(tested) >= max(min(classes, 2), classes / 2):
            return folds
    folds = by_stretch(moments, count)
    if not all((moments.labelled & part).any() for split in folds.splits() for part in split):
        raise FaultgraphError(
            "There are too few labelled moments to hold any out. Add at least two runs of each "
            f"state, or a run of at least {2 * count} moments."
        )
    return folds
