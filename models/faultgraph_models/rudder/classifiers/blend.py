"""Combining the members' opinions, with shares learned on held-out moments."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from faultgraph_models.metrics import fit_temperature, log_loss, tempered
from faultgraph_models.rudder.classifiers.trees import class_weights

# No member can rule a class out altogether.
_LEAST_PROBABILITY = 1e-4
# A member that is right so much less often than the best has no say. On a run unlike those of
# training it can be sure and wrong, and outvote the others.
_MOST_BEHIND = 0.05
_TEMPERATURES = np.geomspace(0.25, 64, 49)


def _opinion(logits: np.ndarray, temperature: float) -> np.ndarray:
    return tempered(logits, temperature, _LEAST_PROBABILITY)


@dataclass(frozen=True)
class Blend:
    """A weighted geometric mean of the members' calibrated probabilities."""

    temperatures: dict[str, float]
    weights: dict[str, float]
    # How much of the blend's opinion is each member's. One that is always unsure has little.
    shares: dict[str, float]

    @classmethod
    def fit(cls, logits: dict[str, np.ndarray], targets: np.ndarray) -> "Blend":
        from scipy.optimize import minimize

        balance = class_weights(targets, next(iter(logits.values())).shape[1])[targets]
        temperatures = {
            name: fit_temperature(
                member, targets, weights=balance, floor=_LEAST_PROBABILITY, among=_TEMPERATURES
            )
            for name, member in logits.items()
        }
        opinions = np.stack([_opinion(logits[n], t) for n, t in temperatures.items()], axis=2)
        right = np.average(opinions.argmax(axis=1) == targets[:, None], axis=0, weights=balance)
        has_say = right >= right.max() - _MOST_BEHIND
        even = has_say / has_say.sum()
        # The weak pull keeps a few moments with no mistake from making anything certain.
        best = minimize(
            lambda w: log_loss(opinions @ w, targets, balance) + 5 * np.sum((w - even) ** 2),
            even,
            bounds=[(0, 2 * it) for it in has_say],
        )
        weights = best.x if best.x.sum() > 1e-3 else even * 1e-3
        say = weights * opinions.std(axis=1).mean(axis=0) + 1e-12
        by_name = (dict(zip(logits, v.tolist(), strict=True)) for v in (weights, say / say.sum()))
        return cls(temperatures, *by_name)

    def probabilities(self, logits: dict[str, np.ndarray]) -> np.ndarray:
        """A member whose weight is 0 may be left out."""
        opinions = [self.weights[n] * _opinion(z, self.temperatures[n]) for n, z in logits.items()]
        return softmax(np.sum(opinions, axis=0), axis=1)

    def evidence(self, logits: dict[str, np.ndarray]) -> np.ndarray:
        """Log-odds that don't saturate, so that a change still shows where the blend is sure."""
        return np.sum([self.weights[n] / self.temperatures[n] * z for n, z in logits.items()], 0)
