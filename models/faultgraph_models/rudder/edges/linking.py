"""Correlation edges between the target and each other subsystem: reduce, align, test."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from faultgraph_models.rudder.edges.alignment import Alignment
from faultgraph_models.rudder.edges.cevae import Encoder
from faultgraph_models.rudder.edges.correlation import PairScores, score_pairs, stable_thresholds
from faultgraph_models.rudder.edges.meta_paths import meta_path
from faultgraph_models.rudder.edges.window import choose_window
from faultgraph_models.rudder.inputs.features import Features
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
        fit_reduction: FitReduction = Encoder.fit,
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
