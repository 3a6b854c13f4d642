"""The two tests that an edge must pass, and the meta-path that the edges make.

Arrays here are bands [moments, window]: entry (t, lag) pairs moment t with moment t − lag.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

# The shares of pairs that the candidate thresholds let through, each test on its own.
_SHARES = np.linspace(0.1, 0.7, 7)
# Edges out of a node, on average, that the chosen thresholds must leave.
_FEWEST_EDGES, _MOST_EDGES = 1.0, 2.5


@dataclass(frozen=True)
class PairScores:
    """NaN where the earlier moment would lie before the run's start."""

    similarity: np.ndarray
    pearson_change: np.ndarray

    def passing(self, thresholds: tuple[float, float]) -> np.ndarray:
        return (self.similarity >= thresholds[0]) & (self.pearson_change >= thresholds[1])


def _direction(states: np.ndarray) -> np.ndarray:
    centred = states - states.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)


def score_pairs(
    later: np.ndarray, earlier: np.ndarray, position: np.ndarray, window: int, reach: float
) -> PairScores:
    """Compare two subsystems' aligned states [moments, dimensions].

    Similarity is 1 / (1 + distance / reach). r is equation 7 on the two states, and its change is
    from the same pair one moment before; at the start of a run, from 0.
    """
    count = len(later)
    distance, pearson = np.full((count, window), np.nan), np.zeros((count, window))
    later_direction, earlier_direction = _direction(later), _direction(earlier)
    for lag in range(min(window, count)):
        distance[lag:, lag] = np.linalg.norm(later[lag:] - earlier[: count - lag], axis=1)
        pearson[lag:, lag] = np.einsum(
            "ij,ij->i", later_direction[lag:], earlier_direction[: count - lag]
        )
    lags = np.arange(window)
    before = np.where(position[:, None] > lags, np.roll(pearson, 1, axis=0), 0)
    outside = np.where(position[:, None] >= lags, 0, np.nan)
    return PairScores(1 / (1 + distance / reach) + outside, np.abs(pearson - before) + outside)


def stable_thresholds(clean: PairScores, noisy: PairScores) -> tuple[float, float]:
    """The thresholds under which added noise changes the edges least.

    The paper's measure, the mean squared change of the adjacency matrix, is least for an empty
    graph. So it is divided by the change that chance would give at the same density, and only
    thresholds that leave a sparse but useful graph compete.
    """
    nodes, inside = len(clean.similarity), ~np.isnan(clean.similarity)
    clean = PairScores(clean.similarity[inside], clean.pearson_change[inside])
    noisy = PairScores(noisy.similarity[inside], noisy.pearson_change[inside])

    def unfitness(thresholds: tuple[float, float]) -> tuple[float, float]:
        before, after = clean.passing(thresholds), noisy.passing(thresholds)
        chance = before.mean() * (1 - after.mean()) + after.mean() * (1 - before.mean())
        degree = before.sum() / nodes
        excess = max(_FEWEST_EDGES - degree, degree - _MOST_EDGES, 0)
        return excess, float(np.mean(before != after) / max(chance, 1e-12))

    # Rounding up drops pairs that tie, such as all those of a subsystem that never moves.
    candidates = [
        (np.floor(np.quantile(scores, 1 - _SHARES) * 1e4 + 1) / 1e4).tolist()
        for scores in (clean.similarity, clean.pearson_change)
    ]
    return min(product(*candidates), key=unfitness)


def _words(band: np.ndarray, width: int) -> np.ndarray:
    """Each row of a band as the bits of one word, with lag 0 the lowest."""
    padded = np.zeros((len(band), width), bool)
    padded[:, : band.shape[1]] = band
    return np.packbits(padded, bitorder="little").view(f"<u{width // 8}")


def meta_path(to_target: np.ndarray, from_target: np.ndarray) -> np.ndarray:
    """PyG's `edge_index` [2, edges]: from moment j to moment i, for each Sᵢ → target → Sⱼ.

    Both hops look back, and j lies in i's window. A moment's link to itself is left to the
    attention layer, which gives every moment one. Edges are ordered by i and then by j.
    """
    count, window = to_target.shape
    # The narrowest word that holds a window: all the work below grows with its width.
    power = max(3, (window - 1).bit_length())
    width = 2**power
    first, second = _words(to_target, width), _words(from_target, width)
    reached = np.zeros_like(first)
    for lag in range(min(window, count)):
        reached[lag:] |= (first[lag:] >> lag & 1) * (second[: count - lag] << lag)
    reached &= 2**window - 2
    bits = np.unpackbits(reached.byteswap().view(np.uint8)).view(bool)
    found = np.flatnonzero(bits)
    later = found >> power
    return np.stack([later - (~found & width - 1), later])
