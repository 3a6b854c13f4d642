"""A unit's service: its runs from new, or from its last failure, and where they are going."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_models.rudder.archive import Archive
from faultgraph_models.rudder.life import Life
from faultgraph_models.rudder.trend import History, in_half_ranges
from faultgraph_rules.rudder.all_clear import is_faulty
from faultgraph_rules.rudder.wear import Wear, why_no_life
from faultgraph_schema.rudder.verdicts import WARNING, WhyNot

_LIFE_LEFT = ("life_left", "life_left_least", "life_left_most")
# A clock in another time zone may be so far ahead.
AHEAD = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Service:
    # Oldest first: `tables.RUNS`, with each one's summary.
    runs: pd.DataFrame
    archive: Archive
    history: History
    # As of each run.
    wear: list[Wear]

    @property
    def unit(self) -> str:
        return self.runs["unit"].fillna("").iloc[0]

    def outlooks(self, why_not: dict[str, list[WhyNot]], first: int = 0) -> list[dict[str, Any]]:
        """Of each run from the `first`, with all that was known when it was the latest."""
        names, life = self.archive.health.layout.parameters, self.archive.life
        lives = self._lives(life, why_not) if life else [{}] * len(self.runs)
        found = []
        for run in range(len(self.runs))[first:]:
            wear, outlook = self.wear[run], self.history.outlook(run, self.wear[run])
            outlook["moving"] = [names[number] for number in outlook["moving"]]
            outlook |= {"outlook": wear.outlook, "warning": wear.outlook == WARNING}
            found.append(outlook | lives[run])
        known = self.runs[first:].to_dict("records")
        return [run | outlook for run, outlook in zip(known, found, strict=True)]

    def moving(self, run: int = -1) -> list[dict[str, Any]]:
        """As `tables.MOVING`, the soonest to leave its range first."""
        layout, unit = self.archive.health.layout, self.runs["unit"].iloc[0]
        found = []
        for forecast in self.history.forecasts(self.wear[run]):
            name = layout.parameters[forecast["parameter"]]
            named = {"unit": unit, "parameter": name, "subsystem": layout.subsystem_of[name]}
            found.append(forecast | named)
        return found

    def jumped(self, run: int) -> list[str]:
        """The parameters that are unlike the unit's earlier runs, the farthest first."""
        jumps, names = np.nan_to_num(self.wear[run].jumps), self.archive.health.layout.parameters
        return [names[number] for number in np.argsort(-jumps) if jumps[number] > 1]

    def _lives(self, life: Life, why_not: dict[str, list[WhyNot]]) -> list[dict[str, Any]]:
        offsets = in_half_ranges(self.archive.health, self.runs["offsets"])
        found: list[dict[str, Any]] = []
        is_in_range = ~(np.abs(offsets) >= 1).any(axis=1)
        each = zip(
            self.runs["run"], life.forecast(offsets), life.is_like_failed(offsets), strict=True
        )
        for place, (run, left, is_like) in enumerate(each):
            no_life = why_no_life(
                is_faulty=is_faulty(why_not[run]),
                is_in_range=is_in_range[place],
                is_familiar=life.is_familiar(self.runs["alone"].iloc[place]),
                is_like_failed=is_like,
                is_wear_known=life.knows_such_wear(left[0]),
            )
            if WhyNot.FAILED in why_not[run]:
                found.append(dict.fromkeys(_LIFE_LEFT, 0.0))
            elif no_life:
                found.append({"no_life": no_life.value})
            else:
                found.append(dict(zip(_LIFE_LEFT, left, strict=True)))
        return found


def in_order(shown: pd.DataFrame) -> pd.DataFrame:
    """Unit after unit, by date. Runs with no date come last, in the order added, and where their
    unit has dated runs too, they aren't placed for certain. Nor is one dated in the future."""
    has_dates = shown["date"].notna().groupby(shown["unit"].fillna("")).transform("any")
    is_placed = (shown["date"] <= pd.Timestamp.now("UTC") + AHEAD) | ~has_dates
    ordered = shown.assign(is_placed=is_placed).sort_values(["unit", "date"], kind="stable")
    by_unit = ordered.groupby("unit", dropna=False)["failed"]
    return ordered.assign(service=by_unit.cumsum() - ordered["failed"])


def by_service(ordered: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (its for _, its in ordered.groupby(["unit", "service"], dropna=False, sort=False))


def history_of(
    rig: Rig, archive: Archive, runs: pd.DataFrame, resets: Sequence[Any], baseline: int = 0
) -> History:
    """Of one service's runs. `resets` are the rows of `tables.EVENTS` that are in force."""
    unit, names = runs["unit"].iloc[0], archive.health.layout.parameters
    restarts = np.zeros((len(runs), len(names)), bool)
    for reset in resets:
        if pd.isna(reset.unit) or reset.unit == unit:
            # Where no run has a date, those that were added since the reset was recorded follow it.
            is_later = runs["date"] >= reset.date
            if runs["date"].isna().all():
                is_later = runs["added"] > reset.recorded
            if (is_later := is_later & runs["is_placed"]).any():
                its = names if pd.isna(reset.parameter) else parameters_of(rig, reset.parameter)
                restarts[is_later.argmax()] |= np.isin(names, its)
    return History.of(
        archive.health, archive.repeats, runs, restarts, baseline=baseline, is_named=pd.notna(unit)
    )


def parameters_of(rig: Rig, name: str) -> list[str]:
    """The parameter of that name, or all that sum up the raw signal of that name."""
    meant = {name}
    if rig.description.has_cycles:
        meant |= {f"{name}_{feature}" for feature in rig.description.features(name)}
    return [parameter for parameter in rig.layout.parameters if parameter in meant]
