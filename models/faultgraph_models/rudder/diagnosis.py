"""A model's whole answer: moments, windows and runs, with what drove each."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_models.rudder.drivers import driver_shares
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_schema.rudder.diagnosis import Diagnosis
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.verdicts import judge, shown_states, sustained

_DRIVERS_OF_MOMENT, _DRIVERS_OF_STRETCH = 3, 5
_LEAST_SHARE = 0.05
# The subsystem that is named for a new operating condition.
CONDITIONS = "conditions"


@dataclass(frozen=True)
class _Drivers:
    """Arrays [moments, parameters and then conditions], in the columns' own units."""

    names: np.ndarray
    subsystems: np.ndarray
    shares: np.ndarray
    values: np.ndarray
    lows: np.ndarray
    highs: np.ndarray

    @classmethod
    def of(cls, model: RigModel, moments: Moments, shares: np.ndarray) -> "_Drivers":
        layout, conditions = model.layout, model.scaler.conditions
        is_new = conditions.is_new(moments.conditions)
        # A new condition explains more than any parameter that moved with it.
        shares = np.hstack([shares, 2.0 * is_new])
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-12)
        low, _, high = model.healthy_range.under(conditions.one_hot(moments.conditions))
        settings = pd.DataFrame(moments.conditions).apply(pd.to_numeric, errors="coerce")
        no_range = np.full(is_new.shape, np.nan)
        return cls(
            np.array([*layout.parameters, *layout.conditions], object),
            np.array([*layout.subsystem_of.values(), *[CONDITIONS] * is_new.shape[1]], object),
            shares,
            np.hstack([moments.values, settings.to_numpy(float)]),
            np.hstack([model.scaler.in_own_units(low), no_range]),
            np.hstack([model.scaler.in_own_units(high), no_range]),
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
        top, named = self._named(self.shares[rows].mean(axis=0), _DRIVERS_OF_STRETCH)

        def mean(table: np.ndarray) -> list[float]:
            return np.ma.masked_invalid(table[np.ix_(rows, top)]).mean(0).filled(np.nan).tolist()

        tables = {
            "driver_values": self.values,
            "healthy_lows": self.lows,
            "healthy_highs": self.highs,
        }
        return named | {name: mean(table) if len(top) else [] for name, table in tables.items()}


def diagnose(model: RigModel, moments: Moments, paths: MetaPaths) -> Diagnosis:
    prediction = model.predict(moments, paths)
    states = shown_states(prediction.diagnosis, prediction.unfamiliar)
    drivers = _Drivers.of(model, moments, driver_shares(model, moments, paths, prediction))
    gaps, healthy = model.gaps(moments).sum(axis=1), model.layout.healthy
    has_edge = np.isin(np.arange(len(moments)), np.hstack([p[1] for p in paths.values()]))

    def verdict(rows: np.ndarray, lasting: np.ndarray) -> dict[str, Any]:
        found = judge(states[rows], healthy, lasting)
        onset = None if found.onset is None else int(moments.position[rows[found.onset]]) + 1
        said = {"verdict": found.state, "share": round(found.share, 4), "onset": onset}
        return said | {"also": found.also} | drivers.of_stretch(rows[states[rows] == found.state])

    runs, windows, size = [], [], model.linker.window
    for run, rows in enumerate(
        np.split(np.arange(len(moments)), np.flatnonzero(moments.starts)[1:])
    ):
        lasting = sustained(states[rows] != healthy)
        shares = {
            "unfamiliar": float(prediction.unfamiliar[rows].mean()),
            "without_edge": float(1 - has_edge[rows].mean()),
            "with_gaps": float((gaps[rows] > 0).mean()),
        }
        runs.append({"run": run} | verdict(rows, lasting) | shares)
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            windows.append(
                {"run": run, "number": start // size + 1} | verdict(rows[part], lasting[part])
            )

    of_moments = pd.DataFrame(map(drivers.of_moment, range(len(moments)))).assign(
        run=moments.run,
        moment=moments.position + 1,
        state=states,
        diagnosis=prediction.diagnosis,
        confidence=prediction.probabilities.max(axis=1).round(4),
        probabilities=prediction.probabilities.round(4).tolist(),
        unfamiliar=prediction.unfamiliar,
        novelty=prediction.novelty.round(3),
        gaps=gaps,
    )
    of_runs, of_windows = (
        pd.DataFrame(rows).astype({"onset": "Int64"}) for rows in (runs, windows)
    )
    associations = _associations(model, moments, paths)
    return Diagnosis(model.classes, of_runs, of_windows, of_moments, associations)


def _associations(model: RigModel, moments: Moments, paths: MetaPaths) -> pd.DataFrame:
    """Attention on each meta-path's edges. What is left of 1, a moment gives to itself."""
    layout, networks = model.layout, model.members.networks
    if not networks:
        return pd.DataFrame()
    features = model.scaler.features(moments)
    by_network = [network.attention(layout, features, paths) for network in networks]
    return pd.concat(
        pd.DataFrame(
            {
                "start": subsystem,
                "end": subsystem,
                "moment": paths[subsystem][1],
                "earlier": paths[subsystem][0],
                "meta_path": layout.meta_path(subsystem),
                "score": np.mean([attention[subsystem] for attention in by_network], axis=0),
            }
        )
        for subsystem in layout.others
    )
