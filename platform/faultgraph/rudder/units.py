"""Following each unit over its runs. Every all-clear is given here, since wear is part of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from faultgraph.rudder.catalogue import in_batches, is_outdated, load_model
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import events, runs, tensors, views
from faultgraph_cypher.rudder import units as unit_store
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.life import Life
from faultgraph_models.rudder.trend import History, summaries
from faultgraph_rules.rudder.all_clear import RunEvidence, all_clear, counts_as_healthy
from faultgraph_rules.rudder.wear import Wear
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.verdicts import WARNING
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

    @property
    def unit(self) -> str:
        return self.runs["unit"].fillna("").iloc[0]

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
    """Some units of a rig, each worked out over its runs."""

    rig: Rig
    stored: dict[str, RigRun]
    # As `tables.RUNS`, in the order added, and the `tables.CONFIRMATIONS` that hold.
    runs: pd.DataFrame
    confirmations: pd.DataFrame
    models: list[StoredModel]
    # None, with no services, until a model of this release has seen the rig.
    model: str | None
    services: list[Service]
    # The summaries that weren't stored yet.
    fresh: pd.DataFrame

    @cached_property
    def ordered(self) -> pd.DataFrame:
        return in_order(self.runs)

    @property
    def latest_services(self) -> list[Service]:
        """The one that each unit is in now."""
        return list({service.unit: service for service in self.services}.values())

    def latest(self) -> pd.DataFrame:
        """As `tables.UNITS`, but for the `rig`."""
        ordered = self.ordered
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
    models, holding = model_store.list_models(tx, rig.key), events.holding(tx, stored)
    current = next((model.name for model in models if model.current), None)
    shown = views.read_verdicts(tx, rig, stored, current, holding)
    evidence, healthy = _evidence(shown, holding), rig.description.healthy

    # With no current model, the latest still stands behind the verdicts that are shown.
    usable = [model for model in models if not is_outdated(model)]
    behind = [model for model in usable if model.current] or [
        model for model in usable if model.name in set(shown["model"])
    ]
    name, services, fresh = None, [], pd.DataFrame()
    if behind and stored:
        name, archive = behind[-1].name, load_model(tx, behind[-1])
        known = unit_store.read_summaries(tx, stored, name)
        keys = set(known["key"])
        if archive.health.layout.matches(rig.layout) and len(keys) < len(stored):
            fresh = sum_up(tx, rig, archive.health, [it for it in stored if it.key not in keys])
        summed = pd.concat([part for part in (known, fresh) if len(part)] or [known])
        ordered = with_summaries(shown, stored, summed)
        ordered["is_healthy"] = [
            counts_as_healthy(healthy, evidence[run], score)
            for run, score in zip(ordered["run"], ordered["own_score"], strict=True)
        ]
        services = [
            Service(its, archive.health, archive.life, baseline) for its in by_service(ordered)
        ]
    outlooks = {
        run: wear.outlook
        for service in services
        for run, wear in zip(service.runs["run"], service.wear, strict=True)
    }
    shown["outlook"] = shown["run"].map(outlooks).astype("str")
    warned = (shown["outlook"] == WARNING) | shown["failed"]
    clears = [
        all_clear(healthy, replace(evidence[run], warned=is_warned))
        for run, is_warned in zip(shown["run"], warned, strict=True)
    ]
    shown["healthy"] = np.array(clears, bool)
    by_name = {run.name: run for run in stored}
    return Followed(rig, by_name, shown, holding, models, name, services, fresh)


def follow_around(
    tx: Transaction, rig: Rig, names: Sequence[str] | None, baseline: int = 0
) -> Followed:
    """The units of the runs named, or all."""
    units = None if names is None else units_of(runs.require_runs(tx, rig, names))
    return follow(tx, rig, units, baseline)


def with_summaries(shown: pd.DataFrame, stored: list[RigRun], summed: pd.DataFrame) -> pd.DataFrame:
    names = summed["key"].map({run.key: run.name for run in stored})
    by_name = summed.set_index(names).rename(columns={"score": "own_score"})
    return in_order(shown).join(by_name, on="run").dropna(subset="own_score")


def by_service(ordered: pd.DataFrame) -> Iterator[pd.DataFrame]:
    return (its for _, its in ordered.groupby(["unit", "service"], dropna=False, sort=False))


def sum_up(tx: Transaction, rig: Rig, health: Health, stored: Sequence[RigRun]) -> pd.DataFrame:
    parts = [summaries(health, tensors.read_moments(tx, rig, it)) for it in in_batches(stored)]
    return pd.concat(parts or [table(tables.SUMMARIES)]).assign(key=[run.key for run in stored])


def _evidence(shown: pd.DataFrame, holding: pd.DataFrame) -> dict[str, RunEvidence]:
    """What is known of each run by itself, by its name."""
    confirmed: dict[str, list[tuple[str, int, int]]] = {}
    for said in holding.itertuples():
        confirmed.setdefault(said.run, []).append((said.label, said.first, said.last))
    return {
        run["run"]: RunEvidence(
            run["moments"],
            run["verdict"],
            run["labels"],
            confirmed.get(run["run"], []),
            outside_limits=bool(run["outside_limits"]),
            is_outdated=run["score"] is None,
        )
        for run in records(shown)
    }


def record_units(tx: Transaction, rig: Rig, units: Collection[str] | None = None) -> Followed:
    """End a change to a rig's runs or its current model with this, under the rig's lock."""
    followed = follow(tx, rig, units)
    if followed.model and len(followed.fresh):
        unit_store.keep_summaries(tx, followed.fresh, followed.model)
    latest = followed.latest().drop(columns=["rig", "date", "verdict", "name", "healthy"])
    unit_store.replace_units(tx, rig, units, latest.assign(model=followed.model))
    return followed


def units_of(stored: Sequence[RigRun]) -> set[str]:
    return {run.unit or "" for run in stored}


def runs_of_unit(rig: str, stored: list[RigRun], unit: str) -> list[RigRun]:
    if its := [run for run in stored if run.unit == unit]:
        return its
    known = some(sorted(units_of(stored) - {""}), 20) or "none"
    raise NotFoundError(f"The rig '{rig}' has no unit '{unit}'. Stored: {known}.")
