"""Each unit's distance from healthy over its runs, and the early warning that it gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from faultgraph.rudder.batches import in_batches
from faultgraph.rudder.catalogue import find_rig, list_rigs, shown_verdicts, stored_runs
from faultgraph.rudder.models import read_health, require_model
from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import tensors, views
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import Run
from faultgraph_models.rudder.health.evidence import offsets_of_run
from faultgraph_models.rudder.health.series import by_run
from faultgraph_models.rudder.health.trend import LONGEST, follow
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.rudder import tables
from faultgraph_schema.tables import Columns, table


@dataclass(frozen=True, eq=False)
class Trend:
    model: str
    # As `tables.TREND`: unit after unit, each one's oldest run first. Runs with no unit are one.
    runs: pd.DataFrame
    # As `tables.MOVING`: after each unit's latest run, the soonest to leave its band first.
    moving: pd.DataFrame

    @property
    def warnings(self) -> list[str]:
        """A sentence for each parameter that is moving."""
        return [_warning(it) for it in self.moving.itertuples()]

    @property
    def earlier_warnings(self) -> list[str]:
        """A sentence for each unit whose last warning its later runs don't bear out."""
        latest = self.runs.drop_duplicates("unit", keep="last")
        warned = self.runs[self.runs["warning"]].drop_duplicates("unit", keep="last")
        return [
            f"Up to the run {it.run}, these were moving: {', '.join(it.moving)}."
            for it in warned.drop(latest.index, errors="ignore").itertuples()
        ]


def _warning(it: Any) -> str:
    unit = "" if pd.isna(it.unit) else f"{it.unit}: "
    direction = "rising" if it.per_run > 0 else "falling"
    way = f"{unit}{it.parameter} is {direction} by {abs(it.per_run):.2g} a run"
    if not it.runs_left:
        return f"{way}, and has left its healthy range."
    span = f"{it.runs_left_least} " + (
        "or more" if pd.isna(it.runs_left_most) else f"to {it.runs_left_most}"
    )
    runs = "run" if it.runs_left == 1 else "runs"
    return f"{way}, and will leave its healthy range in about {it.runs_left} {runs} ({span})."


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
    names runs, and keeps just those and the runs of their units that lead up to or follow them."""
    if baseline < 0:
        raise FaultgraphError("A baseline is a number of runs, from 0.")
    found = find_rig(store, rig)
    model = store.database.read(lambda tx: require_model(tx, found, None))
    stored, shown = _in_order(store, found)
    if unit is not None:
        if not (shown["unit"] == unit).any():
            known = ", ".join(shown["unit"].dropna().unique()[:20]) or "none"
            raise NotFoundError(f"The rig '{rig}' has no unit '{unit}'. Stored: {known}.")
        shown = shown[shown["unit"] == unit]
    if around is not None:
        place = shown.groupby("unit", dropna=False).cumcount()
        named = place.where(shown["run"].isin(list(around)))
        first = named.groupby(shown["unit"], dropna=False).transform("min")
        shown = shown[first.notna() & ((place > first - LONGEST) | (place < baseline))]
    followed, moving = _follow(store, found, model, stored, shown, baseline)
    return Trend(model.name, _dated(tables.TREND, followed), table(tables.MOVING, moving))


def units(store: Store, rig: str | None = None) -> pd.DataFrame:
    """As `tables.UNITS`: each unit's latest run and its outlook, for one rig or for all."""
    rows: list[dict[str, Any]] = []
    for name in list_rigs(store)["rig"] if rig is None else [rig]:
        found = find_rig(store, name)
        stored, shown = _in_order(store, found)
        by_unit = shown.groupby("unit", dropna=False)
        recent = shown.assign(rig=name, runs=by_unit["run"].transform("size"), warning=False)
        recent = recent.loc[by_unit.tail(LONGEST).index]
        followed = recent.assign(moving=[[] for _ in recent.index])
        model = store.database.read(partial(model_store.current_model, scope=found.key))
        if model and stored:
            followed = pd.DataFrame(_follow(store, found, model, stored, recent, 0)[0])
        rows += followed.drop_duplicates("unit", keep="last").to_dict("records")
    return _dated(tables.UNITS, rows)


def _dated(columns: Columns, rows: list[dict[str, Any]]) -> pd.DataFrame:
    """Where no run has a date, pandas would take the column for one with no time zone."""
    return table(columns, pd.DataFrame(rows, dtype=object))


def _in_order(store: Store, rig: Rig) -> tuple[dict[str, Run], pd.DataFrame]:
    """A run with no date of its own counts as made when it was added."""
    stored = stored_runs(store, rig)
    shown = store.database.read(lambda tx: shown_verdicts(tx, rig, stored))
    shown = shown.assign(when=shown["date"].fillna(shown["added"]))
    return {run.name: run for run in stored}, shown.sort_values(["unit", "when"], kind="stable")


def _follow(
    store: Store,
    rig: Rig,
    model: StoredModel,
    stored: dict[str, Run],
    shown: pd.DataFrame,
    baseline: int,
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    health = store.database.read(lambda tx: read_health(tx, model))
    wanted = [stored[name] for name in shown["run"]]
    means = store.database.read(lambda tx: views.read_offsets(tx, wanted, model.name))
    for batch in in_batches(run for run in wanted if run.key not in means):
        moments = store.database.read(partial(tensors.read_moments, rig=rig, runs=batch))
        parts = health.offsets(moments), health.usable(moments, health.sensors.outages(moments))
        for run, offsets, usable in zip(
            batch, *(by_run(it, moments.starts) for it in parts), strict=True
        ):
            means[run.key] = offsets_of_run(health, offsets, usable)

    followed, moving = [], []
    for unit, its in shown.groupby("unit", dropna=False, sort=False):
        found = [means[stored[name].key] for name in its["run"]]
        offsets, errors = (
            np.array([it[n] for it in found], float) for n in ("offsets", "offset_errors")
        )
        outlooks, now = follow(health, offsets, errors, baseline)
        followed += [run | it for run, it in zip(its.to_dict("records"), outlooks, strict=True)]
        moving += [it | {"unit": unit} for it in now]
    return followed, moving
