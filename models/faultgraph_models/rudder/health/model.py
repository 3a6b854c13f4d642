"""A rig's model of healthy behaviour: the score, its limit, and what it says of each parameter."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health import marking
from faultgraph_models.rudder.health.behaviour import (
    ALONE,
    SPREAD,
    Behaviour,
    Scatter,
    residuals_from_partners,
)
from faultgraph_models.rudder.health.learning import learn
from faultgraph_models.rudder.health.programme import Programme
from faultgraph_models.rudder.health.sensors import LEAST_READ, Outages, Sensors
from faultgraph_rules.rudder.states import Observed
from faultgraph_rules.rudder.whole_test import Coverage, lacks
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.moments import Moments, by_run
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.tables import table

# A healthy range reaches so many standard deviations to either side.
RANGE = 4
# A shift is too large to be of use past so many of a parameter's spreads within a run, if it is
# also past this share of its size.
_MOST_SPREADS, _MOST_SHARE = 30, 0.25


@dataclass(frozen=True)
class Measured:
    """Some runs, as the model of healthy behaviour reads them."""

    outages: Outages
    # [moments, conditions]: a value that training never saw.
    new_conditions: np.ndarray
    # [moments, parameters]: the readings that are evidence, and their standardised offsets.
    usable: np.ndarray
    offsets: np.ndarray
    # [moments]: the number of each one's run; and what each run covers.
    run: np.ndarray
    covered: list[Coverage]

    def runs(self, starts: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(zip(by_run(self.offsets, starts), by_run(self.usable, starts), strict=True))


@dataclass(frozen=True)
class Health:
    layout: Layout
    scaler: Scaler
    sensors: Sensors
    programme: Programme
    behaviour: Behaviour
    # The limit of each of the behaviour's distances.
    limits: np.ndarray
    # Along each parameter's residual from its partners.
    related: Scatter
    # [3, parameters], standardised: the least, median and most that the conditions expect.
    levels: np.ndarray
    # How far each parameter drifts in a usual run.
    drift: np.ndarray

    @classmethod
    def fit(cls, moments: Moments, scaler: Scaler, rate: float) -> tuple["Health", np.ndarray]:
        """Also gives each healthy moment its run's held-out score, as `Learned.held_out` does."""
        is_healthy = moments.labels == moments.layout.healthy
        healthy = moments.take(is_healthy)
        sensors = Sensors.fit(healthy, scaler.conditions)
        unread = sensors.unread(healthy, sensors.outages(healthy))
        learned = learn(healthy, scaler, unread, rate)
        held_out = np.full(len(moments), np.nan)
        held_out[is_healthy] = learned.held_out

        behaviour, keep = learned.behaviour, ~np.isinf(learned.held_out)
        healthy, unread = healthy.take(keep), unread[keep]
        expected = behaviour.expected(scaler.design(healthy))
        offsets = behaviour.completed(scaler.standardise(healthy) - expected, unread)
        runs = by_run(offsets, healthy.starts)
        partners = residuals_from_partners(behaviour.covariance, _independent(healthy, behaviour))
        related = Scatter.fit(runs, partners, behaviour.alone.between / 1e4)
        levels = np.quantile(expected, [0, 0.5, 1], axis=0)
        # A faulty run's healthy beginning says nothing of how long a test is.
        is_sound = np.bincount(moments.run, moments.labelled & ~is_healthy) == 0
        is_sound &= np.bincount(moments.run, is_healthy) > 0
        whole = is_sound if is_sound.any() else np.ones_like(is_sound)
        programme = Programme.fit(moments.take(whole[moments.run]), scaler.conditions)
        parts = sensors, programme, behaviour, learned.limits, related, levels, learned.drift
        return cls(moments.layout, scaler, *parts), held_out

    def measure(self, moments: Moments) -> Measured:
        outages, scaler = self.sensors.outages(moments), self.scaler
        is_new = scaler.conditions.is_new(moments.conditions)
        unread = self.sensors.unread(moments, outages) | is_new.any(axis=1, keepdims=True)
        offsets = scaler.standardise(moments) - self.behaviour.expected(scaler.design(moments))
        offsets, covered = (
            self.behaviour.completed(offsets, unread),
            self.programme.covered(moments),
        )
        return Measured(outages, is_new, ~unread, offsets, moments.run, covered)

    def score(self, run: np.ndarray, usable: np.ndarray) -> float:
        """Of one run's part of `Measured`. Above 1, it is unlike the healthy runs."""
        return float((self.behaviour.distances(run) / self._limits(usable)).max())

    def marked(self, run: np.ndarray, usable: np.ndarray) -> np.ndarray:
        """The moments that took a run's score past 1."""
        return marking.marked(self.behaviour, self._limits(usable), run)

    def observe(self, measured: Measured, rows: np.ndarray) -> tuple[Observed, np.ndarray]:
        """What the rules need of one run's moments, and how unlike healthy each is."""
        run, usable, outages = measured.offsets[rows], measured.usable[rows], measured.outages
        is_wrong = self.marked(run, usable)
        novelty = marking.scores_of_moments(self.behaviour, self.limits, run)
        novelty[is_wrong] = np.maximum(novelty[is_wrong], self.score(run, usable))
        lacking = lacks(measured.covered[measured.run[rows[0]]], self.programme.least)
        is_whole = not (lacking or self.unchecked_subsystems)
        is_new, is_dead = measured.new_conditions[rows].any(axis=1), outages.dead[rows].any(axis=1)
        return Observed(is_wrong, is_new, is_dead, is_whole), novelty

    def _limits(self, usable: np.ndarray) -> np.ndarray:
        """What stands in for a dead sensor has no spread, and that says nothing of the rig."""
        limits = self.limits.copy()
        if usable.mean(axis=0).min() < LEAST_READ:
            limits[SPREAD] = np.inf
        return limits

    @property
    def half_range(self) -> np.ndarray:
        return RANGE * self.behaviour.alone.spread(1)

    @property
    def noticed(self) -> np.ndarray:
        """The smallest shift of each parameter alone, through a usual run, that scores 1."""
        together, alone = self.behaviour.together, self.behaviour.alone
        each = together.sizes(np.eye(len(self.drift)), together.usual_length)
        by_distance = self.limits[0] / np.sqrt(np.mean(each**2, axis=1) + 1e-30)
        return np.minimum(by_distance, self.limits[ALONE][0] * alone.spread(alone.usual_length))

    @property
    def useful(self) -> np.ndarray:
        alone = self.behaviour.alone
        usual = np.sqrt(np.where(alone.within > 0, alone.within, alone.between))
        size = np.abs(self.scaler.in_own_units(self.levels[1])) / self.scaler.scale
        return self.noticed <= np.maximum(_MOST_SPREADS * usual, _MOST_SHARE * size)

    @cached_property
    def unchecked_subsystems(self) -> list[str]:
        """Those in which over two thirds of the parameters could shift too far unnoticed."""
        useful = self.useful
        return [name for name, at in self.layout.columns.items() if useful[at].mean() < 1 / 3]

    def band(self, moments: Moments) -> np.ndarray:
        """[3, moments, parameters] in the parameters' own units: low, expected and high."""
        expected, half = self.behaviour.expected(self.scaler.design(moments)), self.half_range
        return self.scaler.in_own_units(np.stack([expected - half, expected, expected + half]))

    def bands(self, moments: Moments) -> pd.DataFrame:
        measured, values = self.measure(moments), moments.values
        outages, (low, expected, high) = measured.outages, self.band(moments)
        # Under a condition that is new or blank, no band holds.
        unseen = (measured.new_conditions | outages.blank_conditions).any(axis=1, keepdims=True)
        cases = {
            tables.BLANK: np.isnan(values),
            tables.STUCK: outages.stuck | outages.frozen[:, None],
            tables.QUIET: outages.quiet,
            tables.UNSEEN: unseen,
            tables.ABOVE: values > high,
            tables.BELOW: values < low,
        }
        edges = {"low": low, "expected": expected, "high": high}
        columns = {
            "moment": np.tile(moments.position + 1, values.shape[1]),
            "parameter": np.repeat(self.layout.parameters, len(values)),
            "value": values.T.ravel(),
            "status": np.select([*cases.values()], [*cases], tables.WITHIN).T.ravel(),
        } | {name: np.where(unseen, np.nan, edge).T.ravel() for name, edge in edges.items()}
        return table(tables.BANDS, columns)

    def parameters(self) -> pd.DataFrame:
        scaler = self.scaler
        low, median, high = scaler.in_own_units(self.levels + np.outer([-1, 0, 1], self.half_range))
        columns = {
            "parameter": self.layout.parameters,
            "subsystem": list(self.layout.subsystem_of.values()),
            "low": low,
            "median": median,
            "high": high,
            "noticed_shift": self.noticed * scaler.scale,
            "useful": self.useful,
            "drift": self.drift * scaler.scale,
        }
        return table(tables.PARAMETERS, columns)

    def relations(self) -> pd.DataFrame:
        names, scale = np.array(self.layout.parameters), self.scaler.scale
        slopes = np.eye(len(names)) - self.related.axes
        pulls = np.abs(slopes) * self.half_range[:, None]
        own, partner = np.nonzero(slopes.T)
        columns = {
            "parameter": names[own],
            "follows": names[partner],
            "slope": slopes[partner, own] * scale[own] / scale[partner],
            "weight": pulls[partner, own] / pulls.sum(axis=0)[own],
        }
        return table(tables.RELATIONS, columns)


def _independent(healthy: Moments, behaviour: Behaviour) -> float:
    """How many moments' worth a covariance is known from. What units or runs share counts once."""
    groups = len(set(healthy.groups if healthy.units is None else healthy.units))
    alone = behaviour.alone
    shared = np.median(alone.between / (alone.between + alone.within)) if groups > 2 else 0
    return 1 / (shared**2 / groups + (1 - shared) ** 2 / len(healthy))
