"""How unlike everything in training a moment is."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.rudder.classifiers.discriminant import whitening
from faultgraph_models.rudder.inputs.features import Features

# The share of held-out moments of known states that may be marked unfamiliar.
FALSE_MARKS = 0.02
_MOST_REFERENCES = 3000
_NEAREST, _CROWD = 5, 20
_CHUNK = 1024
# A moment that is as near to training as training is to itself is never unfamiliar.
_LEAST_LIMIT = 1.0


def _squared_distances(points: np.ndarray, references: np.ndarray) -> np.ndarray:
    squares = (points**2).sum(axis=1)[:, None] + (references**2).sum(axis=1)
    return np.maximum(squares - 2 * points @ references.T, 0)


@dataclass(frozen=True)
class Neighbourhoods:
    """The distance to the nearest training moments, over the spacing of training just there.

    A tight healthy cluster thus notices a small shift that a scattered fault class would not.
    """

    whitening: np.ndarray
    references: np.ndarray
    spacing: np.ndarray

    @classmethod
    def fit(cls, x: np.ndarray, cells: np.ndarray, seed: int) -> "Neighbourhoods":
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

    def distance(self, x: np.ndarray) -> np.ndarray:
        references, count = self.references.astype(float), min(_NEAREST, len(self.references))
        scores = []
        for start in range(0, len(x), _CHUNK):
            squares = _squared_distances(x[start : start + _CHUNK] @ self.whitening, references)
            nearest = np.argpartition(squares, count - 1)[:, :count]
            distances = np.sqrt(np.take_along_axis(squares, nearest, axis=1))
            scores.append(distances.mean(axis=1) / self.spacing[nearest].mean(axis=1))
        return np.concatenate(scores)


def _smoothed(values: np.ndarray, features: Features) -> np.ndarray:
    """Halfway between a moment and its context: one shows a spike, the other a slight shift."""
    return values + (features.context - features.own) / 2


@dataclass(frozen=True)
class Familiarity:
    neighbourhoods: Neighbourhoods
    # How much farther a moment lies when it has no context to smooth it, as at a run's start.
    alone: float
    # The distance that few held-out moments exceed.
    limit: float

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        features: Features,
        targets: np.ndarray,
        splits: list[tuple[np.ndarray, np.ndarray]],
        seed: int,
    ) -> "Familiarity":
        """`values` are standardised but not held to a range; `splits` list rows of each fold."""
        states = np.column_stack([targets, features.condition])
        cells, x = np.unique(states, axis=0, return_inverse=True)[1], _smoothed(values, features)
        smoothed, raw = [], []
        for train, test in splits:
            known = Neighbourhoods.fit(x[train], cells[train], seed)
            smoothed.append(known.distance(x[test]))
            raw.append(known.distance(values[test]))
        distance = np.hstack(smoothed)
        usual, usual_alone = np.quantile([distance, np.hstack(raw)], 0.9, axis=1)
        alone = float(np.clip(usual_alone / max(usual, 1e-9), 1, 2))
        support = np.hstack([features.support[test] for _, test in splits])
        limit = np.quantile(distance / _allowance(alone, support), 1 - FALSE_MARKS)
        everything = Neighbourhoods.fit(x[targets >= 0], cells[targets >= 0], seed)
        return cls(everything, alone, max(float(limit), _LEAST_LIMIT))

    def novelty(self, values: np.ndarray, features: Features) -> np.ndarray:
        """Above 1, a moment is unfamiliar."""
        distance = self.neighbourhoods.distance(_smoothed(values, features))
        return distance / _allowance(self.alone, features.support) / self.limit


def _allowance(alone: float, support: np.ndarray) -> np.ndarray:
    """The variance of a mean falls with the number of moments in it."""
    return np.sqrt(1 + (alone**2 - 1) / support)
