"""Combining the members' opinions, with shares learned on held-out moments."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_softmax, softmax

from faultgraph_models.rudder.trees import class_weights

# No member can rule a class out altogether.
_LEAST_PROBABILITY = 1e-4
_TEMPERATURES = np.geomspace(0.25, 64, 49)


def _opinion(logits: np.ndarray, temperature: float) -> np.ndarray:
    return np.log(softmax(logits / temperature, axis=1) + _LEAST_PROBABILITY)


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

        rows = np.arange(len(targets))
        balance = class_weights(targets, next(iter(logits.values())).shape[1])[targets]

        def loss(scores: np.ndarray) -> float:
            return -float(balance @ log_softmax(scores, axis=1)[rows, targets])

        # The weak pulls below keep a few moments with no mistake from making anything certain.
        def calibrate(member: np.ndarray) -> float:
            return min(_TEMPERATURES, key=lambda t: loss(_opinion(member, t)) + 2 * np.log(t) ** 2)

        temperatures = {name: float(calibrate(member)) for name, member in logits.items()}
        opinions = np.stack([_opinion(logits[n], t) for n, t in temperatures.items()], axis=2)
        even = np.full(len(logits), 1 / len(logits))
        best = minimize(
            lambda weights: loss(opinions @ weights) + 5 * np.sum((weights - even) ** 2),
            even,
            bounds=[(0, 2)] * len(logits),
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
