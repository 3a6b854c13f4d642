"""Which parameters drove each diagnosis."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_models.rudder.inputs.features import Features
from faultgraph_models.rudder.rig_model import Prediction, RigModel
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.tables import CONDITIONS
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, OWN_WORDS

# Only the parameters that lie farthest from their healthy range are tried.
_CANDIDATES = 6
_DRIVERS_OF_MOMENT, _DRIVERS_OF_STRETCH = 3, 5
_LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Drivers:
    """Arrays [moments, parameters and then conditions], in the columns' own units."""

    names: np.ndarray
    subsystems: np.ndarray
    shares: np.ndarray
    values: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    @classmethod
    def of(
        cls, model: RigModel, moments: Moments, paths: MetaPaths, prediction: Prediction
    ) -> "Drivers":
        layout, outages = model.layout, prediction.outages
        is_odd = model.scaler.conditions.is_new(moments.conditions) | outages.blank_conditions
        # A new condition explains more than any parameter that moved with it.
        shares = np.hstack([_shares(model, moments, paths, prediction), 2.0 * is_odd])
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
        band = model.health.band(moments)
        low, _, high = np.where(is_odd.any(axis=1, keepdims=True), np.nan, band)
        settings = pd.DataFrame(moments.conditions).apply(pd.to_numeric, errors="coerce")
        no_range = np.full(is_odd.shape, np.nan)
        # A reading that is stuck isn't within any range.
        is_stuck = outages.stuck | outages.frozen[:, None]
        return cls(
            np.array([*layout.parameters, *layout.conditions], object),
            np.array([*layout.subsystem_of.values(), *[CONDITIONS] * is_odd.shape[1]], object),
            shares,
            np.hstack([moments.values, settings.to_numpy(float)]),
            *(np.hstack([np.where(is_stuck, np.nan, edge), no_range]) for edge in (low, high)),
        )

    def _named(self, shares: np.ndarray, most: int) -> tuple[np.ndarray, dict[str, Any]]:
        top = np.argsort(-shares, kind="stable")[:most]
        top = top[shares[top] >= min(_LEAST_SHARE, max(shares.max(), 1e-9))]
        return top, {
            "drivers": self.names[top].tolist(),
            "driver_subsystems": self.subsystems[top].tolist(),
            "driver_shares": shares[top].round(3).tolist(),
        }

    def of_moment(self, row: int) -> dict[str, Any]:
        return self._named(self.shares[row], _DRIVERS_OF_MOMENT)[1]

    def of_stretch(self, rows: np.ndarray) -> dict[str, Any]:
        top, named = self._named(
            self.shares[rows].sum(axis=0) / max(len(rows), 1), _DRIVERS_OF_STRETCH
        )

        def mean(table: np.ndarray) -> list[float]:
            return np.ma.masked_invalid(table[np.ix_(rows, top)]).mean(0).filled(np.nan).tolist()

        tables = {
            "driver_values": self.values,
            "healthy_lows": self.lows,
            "healthy_highs": self.highs,
        }
        return named | {name: mean(table) if len(top) else [] for name, table in tables.items()}


def _shares(
    model: RigModel, moments: Moments, paths: MetaPaths, prediction: Prediction
) -> np.ndarray:
    """[moments, parameters], each row adding up to 1; or to 0, where nothing is wrong.

    For a fault, a parameter's share is how much evidence goes when it alone is put back to its
    healthy level. For an unfamiliar moment, it is how far it is from its band and its partners.
    """
    states, departure, outages = prediction.states, prediction.departure, prediction.outages
    is_wrong = states != model.layout.healthy
    is_fault = is_wrong & ~np.isin(states, OWN_WORDS)
    weights = np.zeros_like(departure.alone)
    if is_fault.any():
        features = model.scaler.features(moments)
        weights[is_fault] = _evidence_lost(model, features, moments, paths, prediction)[is_fault]
    # A shifted parameter also strains the relations of those that follow it, so its band counts.
    far = (np.maximum(departure.related, departure.alone) * np.sqrt(departure.alone)) ** 2
    unexplained = is_wrong & ~weights.any(axis=1)
    weights[unexplained] = far[unexplained]
    dead = outages.blank | outages.stuck | outages.frozen[:, None]
    unseen = states == INCONCLUSIVE
    weights[unseen] = np.where(outages.dead.any(axis=1, keepdims=True), dead, ~model.health.useful)[
        unseen
    ]
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)


def _evidence_lost(
    model: RigModel,
    features: Features,
    moments: Moments,
    paths: MetaPaths,
    prediction: Prediction,
) -> np.ndarray:
    rows, diagnosed = np.arange(len(features)), prediction.probabilities.argmax(axis=1)
    median = model.health.behaviour.relations.expected(model.scaler.design(moments))
    deviation = np.where(np.isnan(moments.values), 0, prediction.departure.alone)
    # The network that learned from every run speaks for the others.
    members = replace(model.voters, networks=model.members.networks[-1:])

    def against_healthy(changed: Features) -> np.ndarray:
        assert model.blend
        evidence = model.blend.evidence(members.logits(model.layout, changed, paths))
        return evidence[rows, diagnosed] - evidence[:, 0]

    whole, lost = against_healthy(features), np.zeros_like(deviation)
    for parameter in np.argsort(-deviation, axis=1, kind="stable").T[:_CANDIDATES]:
        own, context = features.own.copy(), features.context.copy()
        own[rows, parameter] = context[rows, parameter] = median[rows, parameter]
        lost[rows, parameter] = whole - against_healthy(replace(features, own=own, context=context))
    return lost.clip(0)
