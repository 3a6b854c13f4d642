"""Following each unit over its runs. Every all-clear is given here, and stored from here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from faultgraph.rudder.catalogue import in_batches, is_outdated, load_model
from faultgraph.rudder.services import Service, by_service, history_of, in_order
from faultgraph.rudder.stand import Drift, find_drift
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import events, runs, tensors, views
from faultgraph_cypher.rudder import units as unit_store
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.trend import History, summaries
from faultgraph_rules.rudder.all_clear import RunEvidence, counts_as_healthy, why_not
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, WARNING, RigEventKind, WhyNot
from faultgraph_schema.tables import table
from faultgraph_schema.wording import some

# Fewer readings than this could be the same in two runs by chance.
_FEWEST_OF_COPY = 20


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
    drift: Drift
    # Other units whose runs may have changed with these: their copies, or the stand's drift.
    related: set[str]
    # What the graph doesn't hold yet: summaries, and all-clears that have changed.
    new_summaries: pd.DataFrame
    new_all_clears: pd.DataFrame

    @cached_property
    def ordered(self) -> pd.DataFrame:
        return in_order(self.runs)

    @cached_property
    def why_not(self) -> dict[str, list[WhyNot]]:
        listed = zip(self.runs["run"], self.runs["why_not"], strict=True)
        return {run: [*map(WhyNot, reasons)] for run, reasons in listed}

    @property
    def latest_services(self) -> list[Service]:
        """The one that each unit is in now."""
        return list({service.unit: service for service in self.services}.values())

    def latest(self) -> pd.DataFrame:
        """As `tables.UNITS`, but for the `rig`."""
        counts = self.ordered.groupby("unit", dropna=False)["run"].transform("size")
        last = self.ordered.assign(runs=counts).drop_duplicates("unit", keep="last")
        outlooks = {
            run["run"]: run
            for service in self.latest_services
            for run in service.outlooks(self.why_not, -1)
        }
        rows = [
            {"warning": False, "moving": []} | outlooks.get(run["run"], {}) | run
            for run in last.to_dict("records")
        ]
        return table(tables.UNITS, pd.DataFrame(rows, dtype=object))


def follow(
    tx: Transaction, rig: Rig, units: Collection[str] | None = None, baseline: int = 0
) -> Followed:
    """The runs of the units named, or of all. Runs with no unit are the unit ""."""
    everything, models = runs.list_runs(tx, rig), model_store.list_models(tx, rig.key)
    stored = [run for run in everything if units is None or (run.unit or "") in units]
    holding, recorded = events.holding(tx, stored), events.read_events(tx, rig)
    current = next((model.name for model in models if model.current), None)
    failures = events.in_force(recorded, RigEventKind.FAILURE)
    shown = views.read_verdicts(tx, rig, stored, current, holding)
    as_stored = shown[["why_not", "failed"]]
    shown["failed"] = shown["run"].isin(failures["run"])
    evidence, copies = _evidence(tx, rig, shown, stored, holding, models), _copies(rig, everything)
    has_lost = not events.in_force(recorded, RigEventKind.LOST_WRITES).empty
    evidence = {
        run: replace(known, is_copy=run in copies, lost_writes=has_lost)
        for run, known in evidence.items()
    }

    # With no current model, the latest still stands behind the verdicts that are shown.
    usable = [model for model in models if not is_outdated(model)]
    behind = [model for model in usable if model.current] or [
        model for model in usable if model.name in set(shown["model"])
    ]
    name, services, drift, fresh = None, list[Service](), Drift(), pd.DataFrame()
    if behind and stored:
        name, histories = behind[-1].name, _Histories(tx, rig, behind[-1], everything, recorded)
        services, fresh = histories.services(shown, stored, evidence, baseline)
        services, drift = find_drift(services, everything, histories.of_units)
    shown = _judged(rig, shown, evidence, services, drift, copies)

    is_new = (shown[["why_not", "failed"]] != as_stored).any(axis=1)
    by_name, failure = {run.name: run for run in stored}, failures.set_index("run")
    changed = shown.loc[is_new, ["run", "why_not"]].assign(
        key=[by_name[run].key for run in shown.loc[is_new, "run"]]
    )
    changed = changed.join(
        failure[["recorded", "by"]].set_axis(["failed", "failed_by"], axis=1), on="run"
    )
    related = units_of([run for run in everything if copies.get(run.name) in by_name])
    if drift.parameters:
        related |= drift.units
    return Followed(
        rig, by_name, shown, holding, models, name, services, drift, related, fresh, changed
    )


def follow_around(
    tx: Transaction, rig: Rig, names: Sequence[str] | None, baseline: int = 0
) -> Followed:
    """The units of the runs named, or all."""
    units = None if names is None else units_of(runs.require_runs(tx, rig, names))
    return follow(tx, rig, units, baseline)


def record_units(tx: Transaction, rig: Rig, units: Collection[str] | None = None) -> Followed:
    """End a change to a rig's runs, events or current model with this, under the rig's lock."""
    followed = follow(tx, rig, units)
    if units is not None and followed.related - set(units):
        units = followed.related | set(units)
        followed = follow(tx, rig, units)
    if followed.model and len(followed.new_summaries):
        unit_store.keep_summaries(tx, followed.new_summaries, followed.model)
    unit_store.store_all_clears(tx, followed.new_all_clears)
    of_run = ["rig", "date", "verdict", "name", "healthy", "why_not"]
    latest = followed.latest().drop(columns=of_run).assign(model=followed.model)
    unit_store.replace_units(tx, rig, units, latest)
    return followed


def _evidence(
    tx: Transaction,
    rig: Rig,
    shown: pd.DataFrame,
    stored: list[RigRun],
    holding: pd.DataFrame,
    models: list[StoredModel],
) -> dict[str, RunEvidence]:
    """What is known of each run by itself, by its name."""
    confirmed: dict[str, list[tuple[str, int, int]]] = {}
    for said in holding.itertuples():
        confirmed.setdefault(said.run, []).append((said.label, said.first, said.last))
    usable = [model for model in models if not is_outdated(model)]
    current = next((model.name for model in usable if model.current), None)
    in_doubt = set()
    if current in (misled := events.misled_models(tx, rig)):
        sound = [model.name for model in usable if model.name not in misled]
        in_doubt = set(shown["run"]) - set(views.cleared_by(tx, rig, stored, sound))
    return {
        run["run"]: RunEvidence(
            run["moments"],
            run["verdict"],
            run["labels"],
            confirmed.get(run["run"], []),
            outside_limits=bool(run["outside_limits"]),
            failed=run["failed"],
            is_outdated=run["model"] != current,
            rests_on_withdrawn=run["run"] in in_doubt,
        )
        for run in records(shown)
    }


def _copies(rig: Rig, everything: list[RigRun]) -> dict[str, str]:
    """Each run with the very readings of an earlier run of another unit or date, and that run."""
    first: dict[str, RigRun] = {}
    copies = {}
    for run in everything:
        twin = first.setdefault(run.fingerprint, run)
        pairs = (run.unit, twin.unit), (run.date, twin.date)
        is_another = any(own and other and own != other for own, other in pairs)
        if is_another and len(run) * len(rig.layout.parameters) >= _FEWEST_OF_COPY:
            copies[run.name] = twin.name
    return copies


def _judged(
    rig: Rig,
    shown: pd.DataFrame,
    evidence: dict[str, RunEvidence],
    services: list[Service],
    drift: Drift,
    copies: dict[str, str],
) -> pd.DataFrame:
    """The runs with all that other runs say of them, and their all-clears."""
    healthy = rig.description.healthy
    wear = {
        run: as_of_it
        for service in services
        for run, as_of_it in zip(service.runs["run"], service.wear, strict=True)
    }
    rows = []
    for run, causes in zip(shown["run"], shown["causes"], strict=True):
        known, its = evidence[run], wear.get(run)
        shows_nothing = run in drift.explained or (run in copies and known.verdict == healthy)
        known = replace(
            known,
            verdict=INCONCLUSIVE if shows_nothing else known.verdict,
            is_wearing=its is not None and its.outlook == WARNING,
            has_jumped=its is not None and its.own_score > 1,
            stand_drifted=run in drift.parameters,
        )
        copied = [f"Its readings are those of the run '{copies[run]}'."] if run in copies else []
        reasons = [reason.value for reason in why_not(healthy, known)]
        rows.append(
            {
                "verdict": known.verdict,
                "name": known.verdict and rig.description.meaning(known.verdict).name,
                "causes": [*causes, *copied],
                "outlook": its and its.outlook,
                "own_score": its and np.round(its.own_score, 3),
                "why_not": reasons,
                "healthy": not reasons,
            }
        )
    return table(tables.RUNS, shown.assign(**pd.DataFrame(rows)))


class _Histories:
    """Reads units' histories by one model, within one transaction."""

    def __init__(
        self,
        tx: Transaction,
        rig: Rig,
        model: StoredModel,
        everything: list[RigRun],
        recorded: pd.DataFrame,
    ) -> None:
        self._tx, self._rig, self._model, self._everything = tx, rig, model.name, everything
        self._archive = load_model(tx, model)
        self._failed = set(events.in_force(recorded, RigEventKind.FAILURE)["run"])
        self._resets = list(events.in_force(recorded, RigEventKind.RESET).itertuples())
        self._summaries = table(tables.SUMMARIES).assign(key="")

    def services(
        self,
        shown: pd.DataFrame,
        stored: list[RigRun],
        evidence: dict[str, RunEvidence],
        baseline: int,
    ) -> tuple[list[Service], pd.DataFrame]:
        """Of the runs that are shown; and the summaries that had to be worked out."""
        fresh, healthy = self._summarise(stored), self._rig.description.healthy
        ordered = with_summaries(shown, stored, self._summaries)
        ordered["is_healthy"] = [
            counts_as_healthy(healthy, evidence[run], score)
            for run, score in zip(ordered["run"], ordered["alone"], strict=True)
        ]
        services = []
        for its in by_service(ordered):
            history = history_of(self._rig, self._archive, its, self._resets, baseline)
            wear = history.wear(its["is_placed"].to_numpy())
            services.append(Service(its, self._archive, history, wear))
        return services, fresh

    def of_units(self, units: set[str]) -> list[tuple[pd.DataFrame, History]]:
        """Of their dated runs, without reading their verdicts."""
        stored = [run for run in self._everything if run.unit in units and run.date]
        self._summarise(stored)
        listed = pd.DataFrame(
            [(run.name, run.unit, run.date, run.name in self._failed) for run in stored],
            columns=["run", "unit", "date", "failed"],
        )
        ordered = with_summaries(listed, stored, self._summaries).assign(is_healthy=True)
        return [
            (its, history_of(self._rig, self._archive, its, self._resets))
            for its in by_service(ordered)
        ]

    def _summarise(self, stored: list[RigRun]) -> pd.DataFrame:
        """Read the summaries that are lacking. Gives those that weren't stored."""
        health, keys = self._archive.health, set(self._summaries["key"])
        if not (lacking := [run for run in stored if run.key not in keys]):
            return pd.DataFrame()
        known, fresh = unit_store.read_summaries(self._tx, lacking, self._model), pd.DataFrame()
        keys = set(known["key"])
        if len(keys) < len(lacking) and health.layout.matches(self._rig.layout):
            fresh = sum_up(
                self._tx, self._rig, health, [it for it in lacking if it.key not in keys]
            )
        if parts := [part for part in (self._summaries, known, fresh) if len(part)]:
            self._summaries = pd.concat(parts)
        return fresh


def with_summaries(shown: pd.DataFrame, stored: list[RigRun], summed: pd.DataFrame) -> pd.DataFrame:
    """In order, the runs that have one. Its score, of the run by itself, is `alone`."""
    names = summed["key"].map({run.key: run.name for run in stored})
    by_name = summed.set_index(names)[names.notna().to_numpy()].rename(columns={"score": "alone"})
    return in_order(shown).join(by_name, on="run").dropna(subset="alone")


def sum_up(tx: Transaction, rig: Rig, health: Health, stored: Sequence[RigRun]) -> pd.DataFrame:
    parts = [summaries(health, tensors.read_moments(tx, rig, it)) for it in in_batches(stored)]
    return pd.concat(parts or [table(tables.SUMMARIES)]).assign(key=[run.key for run in stored])


def units_of(stored: Sequence[RigRun]) -> set[str]:
    return {run.unit or "" for run in stored}


def runs_of_unit(rig: str, stored: list[RigRun], unit: str) -> list[RigRun]:
    if its := [run for run in stored if run.unit == unit]:
        return its
    known = some(sorted(units_of(stored) - {""}), 20) or "none"
    raise NotFoundError(f"The rig '{rig}' has no unit '{unit}'. Stored: {known}.")
