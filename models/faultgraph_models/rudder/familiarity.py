"""How unlike everything in training a moment is."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.rudder.discriminant import whitening

# The share of held-out moments of known states that may be marked unfamiliar.
FALSE_MARKS = 0.02
_MOST_REFERENCES = 3000
_NEAREST, _CROWD = 5, 20
_CHUNK = 1024


def _squared_distances(points: np.ndarray, references: np.ndarray) -> np.ndarray:
    squares = (points**2).sum(axis=1)[:, None] + (references**2).sum(axis=1)
    return np.maximum(squares - 2 * points @ references.T, 0)


@dataclass(frozen=True)
class Familiarity:
    """The distance to the nearest training moments, over the spacing of training just there.

    A tight healthy cluster thus notices a small shift that a scattered fault class would not.
    """

    whitening: np.ndarray
    references: np.ndarray
    spacing: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, cells: np.ndarray, seed: int) -> "Familiarity":
        """`cells` numbers each moment's class and condition; each keeps its share of references."""
        # With few moments for each parameter, the smallest variances are accidents.
        ridge = float(np.clip((2 * x.shape[1] / len(x)) ** 4, 1e-5, 0.5))
        white = whitening(x, cells, ridge)
        chances = np.random.default_rng(seed).random(len(x)) * np.sqrt(np.bincount(cells)[cells])
        kept = x[np.sort(np.argsort(chances)[:_MOST_REFERENCES])] @ white
        crowd = min(_CROWD, len(kept) - 1)
        spacing = np.sqrt(np.partition(_squared_distances(kept, kept), crowd)[:, crowd])
        # Repeated readings would leave no spacing at all.
        least = max(float(np.median(spacing)) / 4, 0.1)
        return cls(white, kept.astype("f4"), np.maximum(spacing, least))

    def novelty(self, x: np.ndarray) -> np.ndarray:
        references, count = self.references.astype(float), min(_NEAREST, len(self.references))
        scores = []
        for start in range(0, len(x), _CHUNK):
            squares = _squared_distances(x[start : start + _CHUNK] @ self.whitening, references)
            nearest = np.argpartition(squares, count - 1)[:, :count]
            distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
            scores.append(distances.mean(axis=1) / self.spacing[nearest].mean(axis=1))
        return np.concatenate(scores)
