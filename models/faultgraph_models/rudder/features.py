"""From measured values to what every classifier reads. Nothing here looks ahead or across runs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.conditions import Conditions
from faultgraph_schema.rudder.moments import Moments

# The moments, a moment's own included, that its context averages.
CONTEXT = 18
# Training sees about this share of steps between nearby moments as no jump.
_STEADY_SHARE = 0.99


@dataclass(frozen=True)
class Features:
    # [moments, parameters], standardised.
    own: np.ndarray
    # The mean of the recent moments that resemble each one.
    context: np.ndarray
    # How many moments that mean is of.
    support: np.ndarray
    # [moments, levels], one-hot.
    condition: np.ndarray

    def __len__(self) -> int:
        return len(self.own)

    def __getitem__(self, rows: np.ndarray | slice) -> "Features":
        return Features(*(part[rows] for part in vars(self).values()))

    def flat(self, *, context: bool = True) -> np.ndarray:
        return np.hstack([self.own, *([self.context] if context else []), self.condition])


@dataclass(frozen=True)
class Scaler:
    median: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    # Standardised values are held to this range, so that one wild reading can't swamp the rest.
    low: np.ndarray
    high: np.ndarray
    # Each parameter's usual step between moments, and the mean squared step that is a jump.
    step: np.ndarray
    jump: float
    conditions: Conditions
    usually_read: np.ndarray

    @classmethod
    def fit(cls, moments: Moments) -> "Scaler":
        median = pd.DataFrame(moments.values).median().fillna(0).to_numpy()
        values = _fill_gaps(moments, median)
        least, most = np.quantile(values, [0.005, 0.995], axis=0)
        span = np.where(most > least, most - least, np.ptp(values, axis=0))
        tamed = np.clip(values, least - span, most + span)
        mean = tamed.mean(axis=0)
        # A constant parameter tells no class from another, but is unfamiliar once it moves.
        scale = np.where(span > 0, tamed.std(axis=0), np.maximum(np.abs(mean) * 1e-3, 1e-6))
        low, high = (least - span - mean) / scale, (most + span - mean) / scale

        own = (tamed - mean) / scale
        later = np.flatnonzero(moments.position > 0)
        lags = 1 + later % np.minimum(moments.position[later], CONTEXT - 1)
        steps = own[later] - own[later - lags] if len(later) else np.ones_like(own[:1])
        step = np.sqrt(np.mean(steps**2, axis=0)) + 1e-3
        jump = float(np.quantile(np.mean((steps / step) ** 2, axis=1), _STEADY_SHARE))
        conditions = Conditions.fit(moments.conditions)
        usually_read = np.isnan(moments.values).mean(axis=0) < 0.5
        return cls(median, mean, scale, low, high, step, jump, conditions, usually_read)

    def in_own_units(self, standardised: np.ndarray) -> np.ndarray:
        return standardised * self.scale + self.mean

    def standardise(self, moments: Moments) -> np.ndarray:
        """Gaps are filled, and wild values are kept."""
        return np.clip((_fill_gaps(moments, self.median) - self.mean) / self.scale, -1e6, 1e6)

    def design(self, moments: Moments) -> np.ndarray:
        return self.conditions.design(moments.conditions)

    def features(self, moments: Moments) -> Features:
        own = np.clip(self.standardise(moments), self.low, self.high)
        context, support = self._context(own, moments.position)
        return Features(own, context, support, self.conditions.one_hot(moments.conditions))

    def _context(self, own: np.ndarray, position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Moments from before a jump are left out, or a fault's onset would be averaged away."""
        total, count = own.copy(), np.ones(len(own))
        in_steps = own / self.step
        for lag in range(1, min(CONTEXT, position.max() + 1)):
            distance = np.mean((in_steps[lag:] - in_steps[:-lag]) ** 2, axis=1)
            alike = (position[lag:] >= lag) & (distance <= self.jump)
            total[lag:] += own[:-lag] * alike[:, None]
            count[lag:] += alike
        return total / count[:, None], count


def _fill_gaps(moments: Moments, median: np.ndarray) -> np.ndarray:
    """A gap takes its run's last reading, or failing that the median of training."""
    if not np.isnan(moments.values).any():
        return moments.values
    held = pd.DataFrame(moments.values).groupby(moments.run).ffill(limit=CONTEXT).to_numpy()
    return np.where(np.isnan(held), median, held)
