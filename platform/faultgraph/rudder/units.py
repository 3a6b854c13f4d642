"""Following each unit over its runs. Every all-clear is given here, since wear is part of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from faultgraph.rudder.catalogue import in_batches, is_outdated, read_health, shown_verdicts
from faultgraph_cypher import model_store
from faultgraph_cypher.rudder import events, runs, tensors
from faultgraph_cypher.rudder import units as unit_store
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.life import Life
from faultgraph_models.rudder.trend import History, summaries
from faultgraph_rules.rudder.all_clear import RunEvidence, all_clear
from faultgraph_rules.rudder.wear import Wear
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, WARNING
from faultgraph_schema.tables import table
from faultgraph_schema.wording import some

_LIFE_LEFT = ("life_left", "life_left_least", "life_left_most")
# A clock in another time zone may be so far ahead.
AHEAD = pd.Timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Service:
    """A unit's runs from new, or from its last failure, oldest first."""

    runs: pd.DataFrame
    health: Health
    life: Life | None
    baseline: int

    @cached_property
    def history(self) -> History:
        return History.of(self.health, self.runs, self.baseline)

    @cached_property
    def wear(self) -> list[Wear]:
        return self.history.wear(self.runs["is_placed"].to_numpy())

    def outlooks(self, first: int = 0) -> list[dict[str, Any]]:
        """Of each run from the `first`, with all that was known when it was the latest."""
        names, found = self.health.layout.parameters, []
        lives = self.life.forecast(np.stack(self.runs["offsets"].tolist())) if self.life else None
        for run in range(len(self.runs))[first:]:
            wear, outlook = self.wear[run], self.history.outlook(run, self.wear[run])
            outlook["moving"] = [names[number] for number in outlook["moving"]]
            if lives is not None:
                left = lives[run] * (not self.runs["failed"].iloc[run])
                outlook |= dict(zip(_LIFE_LEFT, left, strict=True))
            found.append(outlook | {"outlook": wear.outlook, "warning": wear.outlook == WARNING})
        known = self.runs[first:].to_dict("records")
        return [run | outlook for run, outlook in zip(known, found, strict=True)]

    def moving(self, run: int = -1) -> list[dict[str, Any]]:
        """As `tables.MOVING`, the soonest to leave its range first."""
        layout, unit = self.health.layout, self.runs["unit"].iloc[0]
        return [
            it | {"unit": unit, "parameter": name, "subsystem": layout.subsystem_of[name]}
            for it in self.history.forecasts(self.wear[run])
            for name in [layout.parameters[it["parameter"]]]
        ]


@dataclass(frozen=True, eq=False)
class Followed:
    # As `tables.RUNS`, in the order added.
    runs: pd.DataFrame
    # None, with no services, until a model of this release has seen the rig.
    model: str | None
    services: list[Service]
    # The summaries that weren't stored yet.
    fresh: pd.DataFrame

    def latest(self) -> pd.DataFrame:
        """As `tables.UNITS`, but for the `rig`."""
        ordered = in_order(self.runs)
        counts = ordered.groupby("unit", dropna=False)["run"].transform("size")
        last = ordered.assign(runs=counts).drop_duplicates("unit", keep="last")
        outlooks = {it["run"]: it for service in self.services for it in service.outlooks(-1)}
        rows = [
            {"warning": False, "moving": []} | outlooks.get(it["run"], {}) | it
            for it in last.to_dict("records")
        ]
        return table(tables.UNITS, pd.DataFrame(rows, dtype=object))


def in_order(shown: pd.DataFrame) -> pd.DataFrame:
    """Unit after unit, by date. Runs with no date come last, in the order added, and where their
    unit has dated runs too, they aren't placed for certain. Nor is one dated in the future."""
    has_dates = shown["date"].notna().groupby(shown["unit"].fillna("")).transform("any")
    is_placed = (shown["date"] <= pd.Timestamp.now("UTC") + AHEAD) | ~has_dates
    ordered = shown.assign(is_placed=is_placed).sort_values(["unit", "date"], kind="stable")
    by_unit = ordered.groupby("unit", dropna=False)["failed"]
    return ordered.assign(service=by_unit.cumsum() - ordered["failed"])


def follow(
    tx: Transaction, rig: Rig, units: Collection[str] | None = None, baseline: int = 0
) -> Followed:
    """The runs of the units named, or of all. Runs with no unit are the unit ""."""
    stored = [it for it in runs.list_runs(tx, rig) if units is None or (it.unit or "") in units]
    shown = shown_verdicts(tx, rig, stored)
    # With no current model, the latest still stands behind the verdicts that are shown.
    models = [it for it in model_store.list_models(tx, rig.key) if not is_outdated(it)]
    usable = [it for it in models if it.current] or [
        it for it in models if it.name in set(shown["model"])
    ]
    name, services, fresh = None, [], pd.DataFrame()
    if usable and stored:
        name, (health, life) = usable[-1].name, read_health(tx, usable[-1])
        known = unit_store.read_summaries(tx, stored, name)
        if health.layout.matches(rig.layout):
            keys = set(known["key"])
            fresh = sum_up(tx, rig, health, [run for run in stored if run.key not in keys])
        summed = pd.concat([it for it in (known, fresh) if len(it)] or [known])
        ordered = with_summaries(shown, stored, summed)
        harmless = {rig.description.healthy, INCONCLUSIVE}
        ordered["is_healthy"] = [
            it.own_score <= 1
            and {*(it.confirmed or it.labels), *filter(pd.notna, [it.verdict])} <= harmless
            for it in ordered.itertuples()
        ]
        services = [Service(its, health, life, baseline) for its in by_service(ordered)]
    outlooks = {
        run: wear.outlook
        for it in services
        for run, wear in zip(it.runs["run"], it.wear, strict=True)
    }
    shown["outlook"] = shown["run"].map(outlooks).astype("str")
    shown["healthy"] = np.array(_all_clears(tx, rig, stored, shown), bool)
    return Followed(shown, name, services, fresh)


def with_summaries(shown: pd.DataFrame, stored: list[RigRun], summed: pd.DataFrame) -> pd.DataFrame:
    names = summed["key"].map({run.key: run.name for run in stored})
    by_name = summed.set_index(names).rename(columns={"score": "own_score"})
    return in_order(shown).join(by_name, on="run").dropna(subset="own_score")


def by_service(ordered: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (its for _, its in ordered.groupby(["unit", "service"], dropna=False, sort=False))


def sum_up(tx: Transaction, rig: Rig, health: Health, stored: Sequence[RigRun]) -> pd.DataFrame:
    parts = [summaries(health, tensors.read_moments(tx, rig, it)) for it in in_batches(stored)]
    return pd.concat(parts or [table(tables.SUMMARIES)]).assign(key=[run.key for run in stored])


def _all_clears(tx: Transaction, rig: Rig, stored: list[RigRun], shown: pd.DataFrame) -> list[bool]:
    confirmed: dict[str, list[tuple[str, int, int]]] = {}
    for it in events.holding(tx, stored).itertuples():
        confirmed.setdefault(it.run, []).append((it.label, it.first, it.last))
    return [
        all_clear(
            rig.description.healthy,
            RunEvidence(
                it.moments,
                it.verdict if pd.notna(it.score) else None,
                it.labels,
                confirmed.get(it.run, []),
                outside_limits=bool(it.outside_limits),
                warned=it.outlook == WARNING or it.failed,
            ),
        )
        for it in shown.itertuples()
    ]


def record_units(tx: Transaction, rig: Rig, units: Collection[str] | None = None) -> None:
    """End a change to a rig's runs or its current model with this, under the rig's lock."""
    followed = follow(tx, rig, units)
    if followed.model and len(followed.fresh):
        unit_store.keep_summaries(tx, followed.fresh, followed.model)
    latest = followed.latest().drop(columns=["rig", "date", "verdict", "name", "healthy"])
    unit_store.replace_units(tx, rig, units, latest.assign(model=followed.model))


def units_of(stored: Sequence[RigRun]) -> set[str]:
    return {run.unit or "" for run in stored}


def runs_of_unit(rig: str, stored: list[RigRun], unit: str) -> list[RigRun]:
    if its := [run for run in stored if run.unit == unit]:
        return its
    known = some(sorted(units_of(stored) - {""}), 20) or "none"
    raise NotFoundError(f"The rig '{rig}' has no unit '{unit}'. Stored: {known}.")
