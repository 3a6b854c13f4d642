"""The few other parameters that each one follows. They explain a verdict, and decide none."""

import numpy as np

_MOST_PARTNERS = 6
# A partner must explain this many times what chance would.
_LEAST_GAIN = 10


def residuals_from_partners(covariance: np.ndarray, moments: int) -> np.ndarray:
    """[parameters, parameters]: each column is a parameter less what its partners predict.

    By forward selection: each step takes the partner that explains most of what is left.
    """
    residuals = np.eye(len(covariance))
    for parameter, row in enumerate(covariance):
        shared, own = row.copy(), np.diag(covariance).copy()
        partners: list[int] = []
        axes: list[np.ndarray] = []
        for _ in range(_MOST_PARTNERS):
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
