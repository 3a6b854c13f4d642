"""Linear and quadratic discriminant analysis, and the whitening that other parts borrow."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.features import Features

# One wild moment can count for only so much against a class.
_MOST_AGAINST = 20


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


@dataclass(frozen=True)
class Quadratic:
    """Each class has a covariance of its own, so it sees a fault that moves no mean."""

    # Whether a moment's evidence is averaged with that of the moments in its context.
    uses_context: bool
    # [inputs, inputs] and [inputs], then [classes, inputs], [classes, inputs, inputs], [classes].
    white: np.ndarray
    centre: np.ndarray
    means: np.ndarray
    axes: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(
        cls, features: Features, targets: np.ndarray, classes: int, pooled: float
    ) -> "Quadratic":
        """`pooled` is the share of each covariance that is taken from all the classes."""
        x = features.flat(context=False)
        white, centre = whitening(x, targets, 1e-6), x.mean(axis=0)
        x = (x - centre) @ white
        means, axes = np.zeros((classes, len(white))), np.zeros((classes, *white.shape))
        offsets = np.full(classes, -1e6)
        for number in np.unique(targets):
            its = x[targets == number]
            means[number] = its.mean(axis=0)
            own = (its - means[number]).T @ (its - means[number]) / len(its)
            variances, directions = np.linalg.eigh(own)
            variances = (1 - pooled) * variances.clip(0) + pooled
            axes[number] = directions / np.sqrt(variances)
            offsets[number] = (np.log(len(its)) - np.log(variances).sum()) / 2
        return cls(False, white, centre, means, axes.astype("f4"), offsets)

    def logits(self, features: Features) -> np.ndarray:
        x = (features.flat(context=False) - self.centre) @ self.white
        pairs = zip(self.means, self.axes, strict=True)
        squares = np.column_stack([(((x - mean) @ axes) ** 2).sum(axis=1) for mean, axes in pairs])
        logits = self.offsets - squares / 2
        return over_context(logits, features) if self.uses_context else logits


def over_context(logits: np.ndarray, features: Features) -> np.ndarray:
    """The mean over each moment's context. `features` are of whole runs."""
    opinions = (logits - logits.max(axis=1, keepdims=True)).clip(-_MOST_AGAINST)
    sums = np.vstack([np.zeros_like(opinions[:1]), np.cumsum(opinions, axis=0)])
    ends, support = np.arange(len(logits)) + 1, features.support.astype(int)
    return (sums[ends] - sums[ends - support]) / support[:, None]
