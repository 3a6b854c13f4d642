"""Linear discriminant analysis, and the whitening that other parts borrow from it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.inputs.features import Features


def whitening(x: np.ndarray, cells: np.ndarray, ridge: float) -> np.ndarray:
    """A matrix that gives `x` unit covariance within its cells, such as classes.

    Sensors that move together hide a fault in their small difference; this brings it out.
    """
    residuals = x - pd.DataFrame(x).groupby(cells).transform("mean").to_numpy()
    spread = np.sqrt(np.mean(residuals**2, axis=0) + 1e-6)
    scaled = residuals / spread
    variances, axes = np.linalg.eigh(scaled.T @ scaled / len(x))
    # Where a column never varied there is nothing to bring out.
    variances = np.maximum(variances, 0) * (1 - ridge) + ridge
    return (axes / np.sqrt(variances)) @ axes.T / spread[:, None]


@dataclass(frozen=True)
class Discriminant:
    uses_context: bool
    # [inputs, classes] and [classes].
    slopes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(
        cls, features: Features, targets: np.ndarray, classes: int, ridge: float, context: bool
    ) -> "Discriminant":
        x = features.flat(context=context)
        white = whitening(x, targets, ridge)
        centre = x.mean(axis=0)
        means = pd.DataFrame(x - centre).groupby(targets).mean().reindex(range(classes))
        positions = means.fillna(0).to_numpy() @ white
        slopes = white @ positions.T
        counts = np.bincount(targets, minlength=classes)
        offsets = np.log(np.maximum(counts, 1)) / 2 - (positions**2).sum(axis=1) / 2
        return cls(context, slopes, np.where(counts > 0, offsets - centre @ slopes, -1e6))

    def logits(self, features: Features) -> np.ndarray:
        return features.flat(context=self.uses_context) @ self.slopes + self.offsets
