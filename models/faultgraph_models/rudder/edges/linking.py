"""Correlation edges between the target and each other subsystem: reduce, align, test."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from faultgraph_models.rudder.edges.correlation import (
    PairScores,
    meta_path,
    score_pairs,
    stable_thresholds,
)
from faultgraph_models.rudder.features import Features
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.rudder.settings import Settings
from faultgraph_schema.rudder.tables import CORRELATIONS
from faultgraph_schema.tables import checked, table

# Takes a subsystem's values and the conditions, and gives its states.
Reduction = Callable[[np.ndarray, np.ndarray], np.ndarray]
FitReduction = Callable[[np.ndarray, np.ndarray, int], Reduction]

# The noise that thresholds should withstand, in standard deviations of each parameter.
_NOISE = 0.1
_MOST_THRESHOLD_NODES = 20_000
PAPER_WINDOW = 18
_SMALLEST, _LARGEST = 3, 32
# A valley's far side must rise by this much, or noise would make one.
_RISE = 1.02


@dataclass(frozen=True)
class Encoder:
    """The mean of a trained `Cevae`'s state, in NumPy, so that diagnosing needn't import torch."""

    weights: dict[str, np.ndarray]

    def __call__(self, x: np.ndarray, condition: np.ndarray) -> np.ndarray:
        # In double precision, so that no threshold falls differently in a batch of another size.
        weights = {name: value.astype(float) for name, value in self.weights.items()}
        gated = x * (1 + condition @ weights["gates"])
        hidden = gated @ weights["encoder.0.weight"].T + weights["encoder.0.bias"]
        both = hidden * expit(hidden) @ weights["encoder.2.weight"].T + weights["encoder.2.bias"]
        return np.hsplit(both, 2)[0]


@dataclass(frozen=True)
class Alignment:
    """Into the target's frame: y ≈ scale · R · x + translation, in the least-squares sense."""

    rotation: np.ndarray
    scale: float
    translation: np.ndarray

    @classmethod
    def fit(cls, moving: np.ndarray, fixed: np.ndarray) -> "Alignment":
        """Equations 4 to 6, on states [moments, dimensions] of the same moments."""
        moving_centre, fixed_centre = moving.mean(axis=0), fixed.mean(axis=0)
        centred = moving - moving_centre
        left, singular, right = np.linalg.svd(centred.T @ (fixed - fixed_centre))
        # V·Uᵀ can be a reflection; turning its weakest axis over makes it a rotation.
        signs = np.ones(len(singular))
        signs[-1] = np.sign(np.linalg.det(right.T @ left.T))
        rotation = right.T * signs @ left.T
        scale = float(singular @ signs / max(np.sum(centred**2), 1e-12))
        return cls(rotation, scale, fixed_centre - scale * rotation @ moving_centre)

    def __call__(self, moving: np.ndarray) -> np.ndarray:
        return self.scale * moving @ self.rotation.T + self.translation


@dataclass(frozen=True)
class Linker:
    layout: Layout
    reductions: dict[str, Reduction]
    alignments: dict[str, Alignment]
    # The aligned distance at which similarity is one half: the median within a moment.
    reaches: dict[str, float]
    window: int
    thresholds: dict[str, tuple[float, float]]

    @classmethod
    def fit(
        cls,
        moments: Moments,
        features: Features,
        settings: Settings,
        fit_reduction: FitReduction,
    ) -> "Linker":
        layout = moments.layout
        reductions = {
            name: fit_reduction(features.own[:, columns], features.condition, settings.seed)
            for name, columns in layout.columns.items()
        }
        target_values = features.own[:, layout.columns[layout.target]]
        window = settings.window or choose_window(target_values, moments.run)
        linker = cls(layout, reductions, {}, {}, window, {})
        states = linker._states(features)
        for name in layout.others:
            alignment = linker.alignments[name] = Alignment.fit(states[name], states[layout.target])
            distances = np.linalg.norm(alignment(states[name]) - states[layout.target], axis=1)
            linker.reaches[name] = max(float(np.median(distances)), 1e-6)
        if settings.thresholds:
            return replace(linker, thresholds=dict.fromkeys(layout.others, settings.thresholds))
        return replace(linker, thresholds=linker._stable(features, moments.position, settings.seed))

    def meta_paths(self, features: Features, position: np.ndarray) -> MetaPaths:
        return {
            name: meta_path(*(hop.passing(self.thresholds[name]) for hop in hops))
            for name, hops in self.hops(features, position).items()
        }

    def edges(self, features: Features, position: np.ndarray) -> pd.DataFrame:
        """Each edge goes from a subsystem at one moment to another at that moment or before."""
        tables = []
        for name, hops in self.hops(features, position).items():
            directions = (name, self.layout.target), (self.layout.target, name)
            for (start, end), hop in zip(directions, hops, strict=True):
                moment, lag = np.nonzero(hop.passing(self.thresholds[name]))
                edges = {
                    "start": start,
                    "end": end,
                    "moment": moment,
                    "earlier": moment - lag,
                    "similarity": hop.similarity[moment, lag],
                    "pearson_change": hop.pearson_change[moment, lag],
                }
                tables.append(pd.DataFrame(edges))
        return checked(CORRELATIONS, pd.concat(tables)) if tables else table(CORRELATIONS)

    def hops(
        self, features: Features, position: np.ndarray
    ) -> dict[str, tuple[PairScores, PairScores]]:
        """For each subsystem, the scores of its pairs to the target and from the target."""
        states = self._states(features)
        target, hops = states[self.layout.target], {}
        for name in self.layout.others:
            aligned = self.alignments[name](states[name])
            hops[name] = (
                score_pairs(aligned, target, position, self.window, self.reaches[name]),
                score_pairs(target, aligned, position, self.window, self.reaches[name]),
            )
        return hops

    def _states(self, features: Features) -> dict[str, np.ndarray]:
        return {
            name: self.reductions[name](features.own[:, columns], features.condition)
            for name, columns in self.layout.columns.items()
        }

    def _stable(
        self, features: Features, position: np.ndarray, seed: int
    ) -> dict[str, tuple[float, float]]:
        noise = np.random.default_rng(seed).normal(0, _NOISE, features.own.shape)
        clean = self.hops(features, position)
        noisy = self.hops(replace(features, own=features.own + noise), position)
        sample = slice(None, None, len(features) // _MOST_THRESHOLD_NODES + 1)

        def both_ways(hops: tuple[PairScores, PairScores]) -> PairScores:
            return PairScores(
                np.vstack([hop.similarity[sample] for hop in hops]),
                np.vstack([hop.pearson_change[sample] for hop in hops]),
            )

        return {
            name: stable_thresholds(both_ways(clean[name]), both_ways(noisy[name]))
            for name in clean
        }


def has_edge(paths: MetaPaths, moments: int) -> np.ndarray:
    return np.isin(np.arange(moments), np.hstack([[], *(edges[1] for edges in paths.values())]))


def share_without_edge(paths: MetaPaths, moments: int) -> float:
    """The share of moments that have no neighbour on any meta-path."""
    return float(1 - has_edge(paths, moments).mean())


def moving_distance(values: np.ndarray, run: np.ndarray, size: int) -> float:
    """The mean absolute distance of each run's moving averages from their own average."""
    sums = np.vstack([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
    inside_a_run = run[size - 1 :] == run[: len(run) - size + 1]
    averages = ((sums[size:] - sums[:-size]) / size)[inside_a_run]
    _, firsts, counts = np.unique(
        run[size - 1 :][inside_a_run], return_index=True, return_counts=True
    )
    centres = np.add.reduceat(averages, firsts) / counts[:, None]
    return float(np.abs(averages - np.repeat(centres, counts, axis=0)).mean())


def choose_window(values: np.ndarray, run: np.ndarray) -> int:
    """The first valley of the moving-average distance.

    With no valley it is the paper's 18, capped at the length of the usual moment's run.
    """
    lengths = np.bincount(run)[run]
    usual_length = int(np.median(lengths))
    largest = min(_LARGEST, usual_length // 2 - 1)
    if largest >= _SMALLEST:
        # The same runs at every size, or the curve would step where a short one drops out.
        long = lengths >= 2 * largest
        sizes = range(_SMALLEST - 1, largest + 2)
        curve = [moving_distance(values[long], run[long], size) for size in sizes]
        for index in range(1, len(curve) - 1):
            is_valley = curve[index - 1] > curve[index] < curve[index + 1]
            if is_valley and max(curve[index + 1 : index + 4]) > curve[index] * _RISE:
                return sizes[index]
    return min(PAPER_WINDOW, usual_length)
