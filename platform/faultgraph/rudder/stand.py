"""What most units do together is the stand's doing. That clears no run, and blames no unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd

from faultgraph.rudder.services import Service
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.trend import History, in_half_ranges
from faultgraph_rules.rudder.wear import Shifts, moved_with_the_stand
from faultgraph_schema.rudder.moments import as_numbers
from faultgraph_schema.rudder.verdicts import UNFAMILIAR
from faultgraph_schema.wording import some

# Units are compared by their nearest runs to a date, within so many days of it.
_NEAREST, _DAYS, _DAY = 3, 14, 86_400
# The parameters that made a run unfamiliar are its farthest, if so many spreads of the fleet out,
# and any other that would be noticed by itself.
_FARTHEST = 2.5

# Gives the runs and the history of each service of the units named.
Histories = Callable[[set[str]], list[tuple[pd.DataFrame, History]]]


@dataclass(frozen=True)
class Drift:
    # By the name of each run that moved with the stand: in which parameters.
    parameters: dict[str, list[str]] = field(default_factory=dict)
    # The runs that were unfamiliar for no other reason.
    explained: set[str] = field(default_factory=set)
    # The units that they were compared with.
    units: set[str] = field(default_factory=set)

    def in_words(self, runs: Sequence[str]) -> list[str]:
        """One sentence, where any of these runs moved with the stand."""
        names = list(dict.fromkeys(name for run in runs for name in self.parameters.get(run, ())))
        if not names:
            return []
        return [
            f"The stand has drifted, or the units share one cause: most have moved alike in "
            f"{some(names)}. No unit is blamed for that, and none is cleared."
        ]


def find_drift(
    services: list[Service], stored: Sequence[RigRun], histories: Histories
) -> tuple[list[Service], Drift]:
    """The services without what the stand did to them. `stored` are all the rig's runs."""
    doubted = {}
    for service in services:
        days, far = as_numbers(service.runs["date"].tolist()) // _DAY, _far(service)
        for place, wear in enumerate(service.wear):
            if service.unit and not np.isnan(days[place]) and (wear.changed | far[place]).any():
                doubted[service, place] = days[place], far[place]
    units = _units_near(stored, np.unique([day for day, _ in doubted.values()]))
    if len(units) < 2:
        return services, Drift()

    health, life = services[0].archive.health, services[0].archive.life
    # Units that age side by side wear side by side. What failed units did is no drift.
    is_worn = life.is_worn if life else np.zeros(len(health.drift), bool)
    fleet, names = _Fleet(histories(units), health), np.array(health.layout.parameters)
    drift, excused = Drift(units=units), {service: list(service.wear) for service in services}
    for (service, place), (day, far) in doubted.items():
        run, wear = service.runs["run"].iloc[place], service.wear[place]
        by_level, by_change = fleet.moved_with(run, day)
        changed = wear.changed & (by_change | by_level) & ~is_worn
        shifted = far & by_level & ~is_worn
        if (changed | shifted).any():
            drift.parameters[run] = names[changed | shifted].tolist()
            excused[service][place] = wear.without(changed)
        if far.any() and (shifted == far).all():
            drift.explained.add(run)
    return [replace(service, wear=wear) for service, wear in excused.items()], drift


def _between_units(health: Health) -> np.ndarray:
    """The spread of a healthy run's mean, in halves of each parameter's range."""
    alone = health.behaviour.alone
    return alone.spread(alone.usual_length) / health.half_range


def _far(service: Service) -> np.ndarray:
    """[runs, parameters]: those that made a run unfamiliar."""
    health, runs = service.archive.health, service.runs
    offsets = np.nan_to_num(np.abs(in_half_ranges(health, runs["offsets"])))
    sizes = offsets / _between_units(health)
    is_far = sizes >= sizes.max(axis=1, keepdims=True).clip(_FARTHEST)
    is_far |= offsets >= health.noticed / health.half_range
    return is_far & ((runs["verdict"] == UNFAMILIAR) & (runs["alone"] > 1)).to_numpy()[:, None]


def _units_near(stored: Sequence[RigRun], days: np.ndarray) -> set[str]:
    """Those with a run near one of these days, which are in order."""
    if not len(days):
        return set()
    dated = as_numbers([run.date for run in stored]) // _DAY
    is_near = np.searchsorted(days, dated - _DAYS) < np.searchsorted(days, dated + _DAYS, "right")
    return {run.unit for run, near in zip(stored, is_near, strict=True) if near and run.unit}


class _Fleet:
    """Some units' runs, each against the healthy level and against its unit's first runs."""

    def __init__(self, services: list[tuple[pd.DataFrame, History]], health: Health) -> None:
        runs, between = pd.concat([runs for runs, _ in services]), _between_units(health)
        self._row = {name: row for row, name in enumerate(runs["run"])}
        self._units = runs["unit"].to_numpy()
        self._days = as_numbers(runs["date"].tolist()) // _DAY
        levels = np.vstack([history.offsets for _, history in services])
        changes = [history.changes(between) for _, history in services]
        self._views = (
            Shifts(levels, np.broadcast_to(between, levels.shape)),
            Shifts(
                np.vstack([it.sizes for it in changes]), np.vstack([it.spreads for it in changes])
            ),
        )
        self._around = cache(self._means_around)

    def moved_with(self, run: str, day: float) -> list[np.ndarray]:
        """By each of the two measures, the parameters in which a run moved as most units did."""
        row = self._row[run]
        return [
            moved_with_the_stand(Shifts(view.sizes[row], view.spreads[row]), units)
            for view, units in zip(self._views, self._around(day), strict=True)
        ]

    def _means_around(self, day: float) -> list[Shifts]:
        apart = pd.Series(np.abs(self._days - day))
        near = apart[apart <= _DAYS].sort_values(kind="stable")
        rows = near.groupby(self._units[near.index]).head(_NEAREST).index

        def by_unit(values: np.ndarray) -> np.ndarray:
            return pd.DataFrame(values[rows]).groupby(self._units[rows]).mean().to_numpy()

        return [Shifts(by_unit(view.sizes), by_unit(view.spreads)) for view in self._views]
