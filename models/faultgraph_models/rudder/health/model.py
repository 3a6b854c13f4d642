"""A rig's model of healthy behaviour. Unlike the classifiers, it needs no model library."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.health.behaviour import Behaviour
from faultgraph_models.rudder.health.learning import learn
from faultgraph_models.rudder.health.sensors import Outages, Sensors
from faultgraph_models.rudder.health.series import by_run
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.tables import table

# A shift is too large to be of use past so many of a parameter's usual spreads within a run,
# if it is also past this share of its size.
_MOST_SPREADS, _MOST_SHARE = 30, 0.25


@dataclass(frozen=True)
class Health:
    layout: Layout
    scaler: Scaler
    behaviour: Behaviour
    sensors: Sensors
    # [3, parameters], standardised: the least, median and most that the conditions expect.
    levels: np.ndarray
    # For each parameter: the smallest shift that would be noticed, and whether that is of use.
    noticed: np.ndarray
    useful: np.ndarray

    @classmethod
    def fit(cls, moments: Moments, scaler: Scaler) -> tuple["Health", np.ndarray]:
        """From the healthy moments. Also gives a mask of those whose runs were left out as odd."""
        is_healthy = moments.labels == moments.layout.healthy
        learned = learn(moments.take(is_healthy), scaler)
        odd = np.zeros(len(moments), bool)
        odd[is_healthy] = learned.odd
        healthy, behaviour = moments.take(is_healthy & ~odd), learned.behaviour
        levels = np.quantile(behaviour.relations.expected(scaler.design(healthy)), [0, 0.5, 1], 0)
        noticed = behaviour.noticed_shifts()
        runs = by_run(
            behaviour.offsets(scaler.standardise(healthy), scaler.design(healthy)), healthy.starts
        )
        within = [run.std(axis=0) for run in runs if len(run) > 1] or [behaviour.spread]
        usual = np.maximum(np.median(within, axis=0), learned.resolution)
        size = np.abs(scaler.in_own_units(levels[1])) / scaler.scale
        useful = noticed <= np.maximum(_MOST_SPREADS * usual, _MOST_SHARE * size)
        sensors = Sensors.fit(healthy)
        return cls(moments.layout, scaler, behaviour, sensors, levels, noticed, useful), odd

    @property
    def blunt_subsystems(self) -> list[str]:
        """Those in which over two thirds of the parameters could shift too far unnoticed."""
        return [name for name, at in self.layout.columns.items() if self.useful[at].mean() < 1 / 3]

    def offsets(self, moments: Moments) -> np.ndarray:
        """[moments, parameters]: standardised, from what the conditions lead one to expect."""
        return self.behaviour.offsets(self.scaler.standardise(moments), self.scaler.design(moments))

    def band(self, moments: Moments) -> np.ndarray:
        """[3, moments, parameters] in the parameters' own units: low, expected and high."""
        expected = self.behaviour.relations.expected(self.scaler.design(moments))
        half = self.behaviour.band + self.behaviour.drift.allowance(moments.position)
        return self.scaler.in_own_units(np.stack([expected - half, expected, expected + half]))

    def is_unjudged(self, moments: Moments, outages: Outages) -> np.ndarray:
        """[moments]: under a condition that is new or blank, no band holds."""
        is_new = self.scaler.conditions.is_new(moments.conditions)
        return (is_new | outages.blank_conditions).any(axis=1)

    def usable(self, moments: Moments, outages: Outages) -> np.ndarray:
        """[moments, parameters]: the readings whose offsets mean something."""
        unjudged = self.is_unjudged(moments, outages)[:, None]
        return ~(outages.dead | np.isnan(moments.values) | unjudged)

    def bands(self, moments: Moments) -> pd.DataFrame:
        outages, values, (low, expected, high) = (
            self.sensors.outages(moments),
            moments.values,
            self.band(moments),
        )
        unseen = np.broadcast_to(self.is_unjudged(moments, outages)[:, None], values.shape)
        cases = {
            tables.BLANK: np.isnan(values),
            tables.STUCK: outages.stuck | outages.frozen[:, None],
            tables.UNSEEN: unseen,
            tables.ABOVE: values > high,
            tables.BELOW: values < low,
        }
        status = np.select([*cases.values()], [*cases], tables.WITHIN)
        edges = {"low": low, "expected": expected, "high": high}
        columns = {
            "moment": np.tile(moments.position + 1, values.shape[1]),
            "parameter": np.repeat(self.layout.parameters, len(values)),
            "value": values.T.ravel(),
            "status": status.T.ravel(),
        } | {name: np.where(unseen, np.nan, edge).T.ravel() for name, edge in edges.items()}
        return table(tables.BANDS, columns)

    def parameters(self) -> pd.DataFrame:
        scaler, half = self.scaler, self.behaviour.band
        low, median, high = scaler.in_own_units(self.levels + np.outer([-1, 0, 1], half))
        columns = {
            "parameter": self.layout.parameters,
            "subsystem": list(self.layout.subsystem_of.values()),
            "low": low,
            "median": median,
            "high": high,
            "noticed_shift": self.noticed * scaler.scale,
            "useful": self.useful,
            "drift": self.behaviour.drift.per_run * scaler.scale,
        }
        return table(tables.PARAMETERS, columns)

    def relations(self) -> pd.DataFrame:
        names, scale = np.array(self.layout.parameters), self.scaler.scale
        slopes = np.eye(len(names)) - self.behaviour.relations.few
        pulls = np.abs(slopes) * self.behaviour.spread[:, None]
        own, partner = np.nonzero(slopes.T)
        columns = {
            "parameter": names[own],
            "follows": names[partner],
            "slope": slopes[partner, own] * scale[own] / scale[partner],
            "weight": pulls[partner, own] / pulls.sum(axis=0)[own],
        }
        return table(tables.RELATIONS, columns)
