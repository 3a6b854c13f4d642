"""How each parameter follows from the conditions and from the other parameters."""

from dataclasses import dataclass

import numpy as np

# The most parameters that one is said to follow.
PARTNERS = 6
_RIDGE = 1e-4
# A partner must explain this many times what chance would.
_LEAST_GAIN = 10


@dataclass(frozen=True)
class Relations:
    """Linear fits, on standardised parameters. A matrix turns offsets into residuals."""

    # [1 + columns of the design, parameters]: the level that the conditions lead one to expect.
    levels: np.ndarray
    # [parameters, parameters]: each column is a parameter less what its few partners predict,
    few: np.ndarray
    # and less what all the others predict.
    all_others: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, design: np.ndarray, wander: np.ndarray) -> "Relations":
        """`wander` is how far each parameter may drift on its own. It then predicts less."""
        centre, mean = design.mean(axis=0), values.mean(axis=0)
        centred = design - centre
        gram = centred.T @ centred + 1e-4 * np.eye(len(centre))
        slopes = np.linalg.solve(gram, centred.T @ (values - mean))
        offsets = values - mean - centred @ slopes
        covariance = offsets.T @ offsets / len(values)
        # With few moments for each parameter, the tightest relations are accidents.
        ridge = float(np.clip(0.01 * (values.shape[1] / len(values)) ** 2, _RIDGE, 1))
        covariance += np.diag(ridge * np.diag(covariance) + wander**2 + 1e-9)
        precision = np.linalg.inv(covariance)
        levels = np.vstack([mean - centre @ slopes, slopes])
        return cls(levels, _few(covariance, len(values)), precision / np.diag(precision))

    def expected(self, design: np.ndarray) -> np.ndarray:
        return self.levels[0] + design @ self.levels[1:]


def _few(covariance: np.ndarray, moments: int) -> np.ndarray:
    """Forward selection: each step takes the partner that explains most of what is left."""
    residuals = np.eye(len(covariance))
    for parameter, row in enumerate(covariance):
        shared, own = row.copy(), np.diag(covariance).copy()
        partners: list[int] = []
        axes: list[np.ndarray] = []
        for _ in range(PARTNERS):
            gain = shared**2 / np.maximum(own, 1e-12)
            gain[[parameter, *partners]] = 0
            best = int(gain.argmax())
            if gain[best] <= own[parameter] * min(_LEAST_GAIN / moments, 0.5):
                break
            axis = (covariance[best] - sum(it * it[best] for it in axes)) / np.sqrt(own[best])
            shared, own = shared - axis * axis[parameter], own - axis**2
            partners.append(best)
            axes.append(axis)
        among = covariance[np.ix_(partners, partners)]
        residuals[partners, parameter] = -np.linalg.solve(among, row[partners])
    return residuals
