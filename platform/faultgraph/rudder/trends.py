"""Each unit's wear over its runs, and the life that it has left."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from faultgraph.rudder.catalogue import find_rig, list_rigs, stored_runs
from faultgraph.rudder.training import rig_and_model
from faultgraph.rudder.units import Followed, follow, runs_of_unit, units_of
from faultgraph.store import Store
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder import tables
from faultgraph_schema.tables import table


@dataclass(frozen=True, eq=False)
class Trend:
    model: str
    # As `tables.TREND`: unit after unit, each one's oldest run first. Runs with no unit are one.
    runs: pd.DataFrame
    # As `tables.MOVING`: after each unit's latest run, the soonest to leave its band first.
    moving: pd.DataFrame
    # As `tables.COURSES`.
    courses: pd.DataFrame
    # A sentence for each run whose place among its unit's runs isn't known.
    doubts: list[str]
    # One sentence, where the units' latest runs have moved with the stand.
    stand: list[str]

    @property
    def warnings(self) -> list[str]:
        """A sentence for the stand, and for each parameter that is moving in a unit."""
        return [*self.stand, *map(warning_of, self.moving.to_dict("records"))]

    @property
    def earlier_warnings(self) -> list[str]:
        """A sentence for each unit that had a warning, and has recovered."""
        latest = self.runs.drop_duplicates("unit", keep="last")
        warned = self.runs[self.runs["warning"]].drop_duplicates("unit", keep="last")
        return [
            f"Up to the run {it.run}, these were moving: {', '.join(it.moving)}."
            for it in warned.drop(latest.index, errors="ignore").itertuples()
        ]

    def by_unit(self) -> list[tuple[str | None, "Trend"]]:
        """Each unit's part, without the doubts and the stand."""
        parts = []
        for unit, runs in self.runs.groupby("unit", dropna=False):
            moving, courses = (it[it["unit"].isin([unit])] for it in (self.moving, self.courses))
            parts.append(
                (None if pd.isna(unit) else unit, Trend(self.model, runs, moving, courses, [], []))
            )
        return parts


def warning_of(moving: dict[str, Any]) -> str:
    unit, pace, left, least, most = (
        moving[n] for n in ("unit", "per_run", "runs_left", "runs_left_least", "runs_left_most")
    )
    name = moving["parameter"] if pd.isna(unit) else f"{unit}: {moving['parameter']}"
    if pace:
        way = f"{name} is {'rising' if pace > 0 else 'falling'} by {abs(pace):.2g} a run"
        span = f"{least:.0f} " + ("or more" if pd.isna(most) else f"to {most:.0f}")
        runs = "run" if left == 1 else "runs"
        outlook = f", and will leave its healthy range in about {left:.0f} {runs} ({span})."
    else:
        way = f"{name} moved in earlier runs, and has stopped"
        outlook = ". A healthy run at the unit's own level ends the warning, or a reset."
    return way + (outlook if left else ", and has left its healthy range.")


def doubts_of(ordered: pd.DataFrame) -> list[str]:
    return [
        f"The run '{it.run}' "
        + ("has no date" if pd.isna(it.date) else f"is dated {it.date:%Y-%m-%d}, in the future")
        + ", so it can't end a warning. Give it its date."
        for it in ordered[~ordered["is_placed"]].itertuples()
    ]


def trend(
    store: Store,
    rig: str,
    unit: str | None = None,
    *,
    baseline: int = 0,
    around: Iterable[str] | None = None,
) -> Trend:
    """By the current model, whether or not it has diagnosed the runs. With a `baseline`, each
    unit is measured from its own first runs, and not from the healthy runs of training. `around`
    names runs, and keeps just their units."""
    if baseline < 0:
        raise FaultgraphError("A baseline is a number of runs, from 0.")
    found, model = rig_and_model(store, rig)
    stored = stored_runs(store, found)
    if unit is not None:
        stored = runs_of_unit(rig, stored, unit)
    if around is not None:
        names = set(around)
        stored = [run for run in stored if run.name in names]
    followed = store.database.read(lambda tx: follow(tx, found, units_of(stored), baseline))
    return trend_of(followed, model.name)


def trend_of(followed: Followed, model: str) -> Trend:
    verdicts = dict(zip(followed.runs["run"], followed.runs["verdict"], strict=True))
    rows = [
        row | {"verdict": verdicts[row["run"]]}
        for service in followed.services
        for row in service.outlooks(followed.why_not)
    ]
    moving, courses = [], []
    for service in followed.latest_services:
        for parameter in service.moving():
            number = service.archive.health.layout.parameters.index(parameter["parameter"])
            offsets = service.history.offsets[:, number] * parameter["limit"]
            moving.append(parameter)
            for run, offset in zip(service.runs["run"], offsets, strict=True):
                courses.append(parameter | {"run": run, "offset": offset})
    return Trend(
        model,
        # Where no run has a date, pandas would take the column for one with no time zone.
        table(tables.TREND, pd.DataFrame(rows, dtype=object)),
        table(tables.MOVING, moving),
        table(tables.COURSES, courses),
        doubts_of(followed.ordered),
        followed.drift.in_words([it.runs["run"].iloc[-1] for it in followed.latest_services]),
    )


def units(store: Store, rig: str | None = None) -> pd.DataFrame:
    """As `tables.UNITS`: each unit's latest run and its outlook, for one rig or for all."""
    each = [
        store.database.read(partial(follow, rig=find_rig(store, name))).latest().assign(rig=name)
        for name in (list_rigs(store)["rig"] if rig is None else [rig])
    ]
    return table(tables.UNITS, pd.concat(each)) if each else table(tables.UNITS)
