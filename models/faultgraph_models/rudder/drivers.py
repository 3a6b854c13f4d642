"""Which parameters drove each diagnosis."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_models.rudder.classifiers.classifier import Classifier
from faultgraph_models.rudder.features import Features
from faultgraph_models.rudder.rig_model import Prediction, RigModel
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.tables import CONDITIONS
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE

# Only the parameters that lie farthest from their healthy range are tried.
_CANDIDATES = 6
_DRIVERS_OF_MOMENT, _DRIVERS_OF_STRETCH = 3, 5
_LEAST_SHARE = 0.05
# A state's onset lasts until its squared offsets, in healthy spreads, add up to this.
_ONSET, _FEWEST_OF_ONSET = 200, 3


@dataclass(frozen=True)
class Drivers:
    """Arrays [moments, parameters and then conditions], in the columns' own units."""

    names: np.ndarray
    subsystems: np.ndarray
    shares: np.ndarray
    values: np.ndarray
    lows: np.ndarray
    highs: np.ndarray
    # [moments]: the squared offset of the farthest parameter.
    strength: np.ndarray

    @classmethod
    def of(
        cls, model: RigModel, moments: Moments, paths: MetaPaths, prediction: Prediction
    ) -> "Drivers":
        layout, measured, health = model.layout, prediction.measured, model.health
        outages = measured.outages
        is_odd = measured.new_conditions | outages.blank_conditions
        alone, related = (
            np.abs(it.sizes(measured.offsets, 1)) * measured.usable
            for it in (health.behaviour.alone, health.related)
        )
        shares = _shares(model, moments, paths, prediction, alone, related)
        # A new condition explains more than any parameter that moved with it.
        shares = np.hstack([shares, 2.0 * is_odd])
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
        band = model.health.band(moments)
        low, _, high = np.where(is_odd.any(axis=1, keepdims=True), np.nan, band)
        settings = pd.DataFrame(moments.conditions).apply(pd.to_numeric, errors="coerce")
        no_range = np.full(is_odd.shape, np.nan)
        # A reading that is stuck isn't within any range.
        is_stuck = outages.stuck | outages.quiet | outages.frozen[:, None]
        return cls(
            np.array([*layout.parameters, *layout.conditions], object),
            np.array([*layout.subsystem_of.values(), *[CONDITIONS] * is_odd.shape[1]], object),
            shares,
            np.hstack([moments.values, settings.to_numpy(float)]),
            np.hstack([np.where(is_stuck, np.nan, low), no_range]),
            np.hstack([np.where(is_stuck, np.nan, high), no_range]),
            np.maximum(alone, related).max(axis=1) ** 2,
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
        """Those at its onset, before one fault's consequences have moved the rest."""
        enough = np.searchsorted(np.cumsum(self.strength[rows]), _ONSET) + 1
        rows = rows[: max(enough, _FEWEST_OF_ONSET)]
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
    model: RigModel,
    moments: Moments,
    paths: MetaPaths,
    prediction: Prediction,
    alone: np.ndarray,
    related: np.ndarray,
) -> np.ndarray:
    """[moments, parameters], each row adding up to 1; or to 0, where nothing is wrong.

    For a fault, a parameter's share is how much evidence goes when it alone is put back to its
    healthy level. For an unfamiliar moment, it is how far it is from its band and its partners.
    """
    states, outages = prediction.states, prediction.measured.outages
    weights = np.zeros_like(alone)
    for classifier in model.classifiers.values():
        named = pd.Index(classifier.classes).get_indexer(states)
        if (named > 0).any():
            lost = _evidence_lost(model, classifier, moments, paths, named, alone)
            weights[named > 0] = lost[named > 0]
    # A shifted parameter also strains the relations of those that follow it, so its band counts.
    unexplained = (states != model.layout.healthy) & ~weights.any(axis=1)
    weights[unexplained] = (np.maximum(related, alone) ** 2 * alone)[unexplained]
    dead = outages.blank | outages.stuck | outages.quiet | outages.frozen[:, None]
    unseen = np.where(outages.dead.any(axis=1, keepdims=True), dead, ~model.health.useful)
    weights[states == INCONCLUSIVE] = unseen[states == INCONCLUSIVE]
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)


def _evidence_lost(
    model: RigModel,
    classifier: Classifier,
    moments: Moments,
    paths: MetaPaths,
    diagnosed: np.ndarray,
    deviation: np.ndarray,
) -> np.ndarray:
    features, rows = model.scaler.features(moments), np.arange(len(moments))
    median = model.health.behaviour.expected(model.scaler.design(moments))
    # The network that learned from every run speaks for the others.
    members = replace(classifier.voters, networks=classifier.members.networks[-1:])

    def against_healthy(changed: Features) -> np.ndarray:
        evidence = classifier.blend.evidence(members.logits(model.layout, changed, paths))
        return evidence[rows, diagnosed] - evidence[:, 0]

    whole, lost = against_healthy(features), np.zeros_like(deviation)
    for parameter in np.argsort(-deviation, axis=1, kind="stable").T[:_CANDIDATES]:
        own, context = features.own.copy(), features.context.copy()
        own[rows, parameter] = context[rows, parameter] = median[rows, parameter]
        lost[rows, parameter] = whole - against_healthy(replace(features, own=own, context=context))
    return lost.clip(0)
