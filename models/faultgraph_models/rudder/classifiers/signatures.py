"""Whether what is wrong with a moment is what was wrong in the examples of its fault."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.rudder.features import Features
from faultgraph_models.rudder.health.model import Health

_MOST_EXAMPLES = 150
# Offsets within so many healthy spreads are noise.
_NOISE = 3.0
# A fault may be up to so many times as severe as its example.
_MOST_SEVERE = 4
# The share of what is wrong that may stay unexplained: what held-out faults need, within these.
_LEAST_LIMIT, _MOST_LIMIT = 0.3, 0.7


def signature_of(health: Health, offsets: np.ndarray, features: Features) -> np.ndarray:
    """Offsets in healthy spreads, with some of the noise averaged out."""
    return (offsets + (features.context - features.own) / 2) / health.behaviour.alone.spread(1)


@dataclass(frozen=True)
class Signatures:
    # [examples, parameters]: offsets from healthy in healthy spreads, and the class of each.
    examples: np.ndarray
    classes: np.ndarray
    limit: float

    @classmethod
    def fit(
        cls, offsets: np.ndarray, targets: np.ndarray, splits: list[tuple[np.ndarray, np.ndarray]]
    ) -> "Signatures":
        def of(rows: np.ndarray, limit: float) -> "Signatures":
            faults = [rows[targets[rows] == fault] for fault in range(1, targets.max() + 1)]
            kept = np.hstack([some[:: len(some) // _MOST_EXAMPLES + 1] for some in faults])
            return cls(offsets[kept].astype("f4"), targets[kept], limit)

        faulty = [(train, test[targets[test] > 0]) for train, test in splits]
        held_out = [of(train, 1).unlikeness(offsets[it], targets[it]) for train, it in faulty]
        needed = np.quantile(np.hstack([[0], *held_out]), 0.98)
        return of(np.arange(len(targets)), float(np.clip(needed, _LEAST_LIMIT, _MOST_LIMIT)))

    def unlikeness(self, offsets: np.ndarray, named: np.ndarray) -> np.ndarray:
        """Above 1, no example of the named fault, at any severity, explains the moment."""
        shares = np.zeros(len(offsets))
        for fault in np.intersect1d(named, self.classes):
            examples, seen = self.examples[self.classes == fault], offsets[named == fault]
            squares = (examples.astype(float) ** 2).sum(axis=1) + 1e-9
            overlap = seen @ examples.T
            severity = np.clip(overlap / squares, 0, _MOST_SEVERE)
            best = (severity * (2 * overlap - severity * squares)).argmax(axis=1)
            explained = severity[np.arange(len(seen)), best, None] * examples[best]
            left, whole = (
                np.linalg.norm(it - it.clip(-_NOISE, _NOISE), axis=1)
                for it in (seen - explained, seen)
            )
            shares[named == fault] = left / (whole + _NOISE)
        return shares / self.limit
