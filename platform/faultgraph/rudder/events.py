"""What people record: what a run really was, which units failed, and where baselines begin."""

import datetime
from collections.abc import Iterable
from functools import partial

import pandas as pd

from faultgraph.rudder.catalogue import classes, find_rig, find_run, stored_runs
from faultgraph.rudder.services import AHEAD, parameters_of
from faultgraph.rudder.units import record_units, runs_of_unit, units_of
from faultgraph.store import Store
from faultgraph_cypher.rudder import events, rigs, runs
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.rudder.recording import date_of
from faultgraph_schema.rudder.rig import ALL_HEALTHY, check_name
from faultgraph_schema.rudder.verdicts import OWN_WORDS, WITHDRAWN, RigEventKind
from faultgraph_schema.signatures import sign
from faultgraph_schema.wording import some

_MISLED = (
    "The current model learned this run as healthy, so the all-clears that rest on it alone are "
    "taken away. Train again."
)


def confirm(
    store: Store,
    rig: str,
    run: str,
    label: str,
    *,
    first: int | None = None,
    last: int | None = None,
    note: str = "",
    by: str | None = None,
) -> None:
    """Label a run, or its moments `first` to `last` (from 1), for the next training."""
    label, known, signed = check_name(label, "A label"), classes(store, rig), sign(by)
    if label.casefold() in OWN_WORDS:
        raise FaultgraphError(f"'{label}' is the model's own word. Name what was found.")
    described = find_rig(store, rig).description
    if described.label_columns and label != described.healthy:
        label = described.state_of(_values(label, list(described.label_columns)))
        if not label:
            raise FaultgraphError("Name a fault, or give every label its healthy value.")
        known = [*known, label]
    if label not in known:
        for other in known:
            if other.casefold() == label.casefold():
                raise FaultgraphError(f"This rig writes that label '{other}', not '{label}'.")
        for other, meaning in described.labels.items():
            if other != label and meaning.name.casefold() == label.casefold():
                raise FaultgraphError(f"'{label}' is the plain name of the label '{other}'.")
        label = described.label_meant(label)

    def record(tx: Transaction) -> bool:
        stored = runs.require_run(tx, found := rigs.lock_rig(tx, rig), run)
        start, end = 1 if first is None else first, len(stored) if last is None else last
        if not 1 <= start <= end <= len(stored):
            raise FaultgraphError(
                f"The run '{run}' has moments 1 to {len(stored)}, so {start} to {end} "
                "isn't a stretch of it."
            )
        events.confirm(tx, stored, label, (int(start), int(end)), note, signed)
        return _record_labels(tx, found, stored)

    if store.database.write(record):
        store.progress(_MISLED)
    if label not in known:
        store.progress(f"'{label}' is a new class for this rig.")


def _record_labels(tx: Transaction, rig: Rig, run: RigRun) -> bool:
    """After a run's labels have changed. True where that undoes what the current model learned."""
    if not events.check_learned(tx, rig, run):
        record_units(tx, rig, units_of([run]))
        return False
    misled = events.misled_models(tx, rig)
    return any(model.current and model.name in misled for model in record_units(tx, rig).models)


def _values(label: str, columns: list[str]) -> list[str]:
    """From "valve=90; pump=0": the value in each of several labels, or a blank."""
    given = dict(part.strip().partition("=")[::2] for part in label.split(";"))
    if set(given) - set(columns) or not all(given.values()):
        raise FaultgraphError(
            f"This rig has several labels: {', '.join(columns)}. Write '{ALL_HEALTHY}', or what "
            f"was found in the form '{columns[0]}=VALUE; {columns[1]}=VALUE'."
        )
    return [given.get(column, "") for column in columns]


def list_confirmations(
    store: Store, rig: str, run: str | None = None, *, history: bool = False
) -> pd.DataFrame:
    """As `tables.CONFIRMATIONS`, oldest first. `history` adds those that were withdrawn."""
    stored = (
        stored_runs(store, find_rig(store, rig)) if run is None else [find_run(store, rig, run)[1]]
    )
    found = store.database.read(lambda tx: events.history(tx, stored))
    return found if history else found[found["state"] != WITHDRAWN].reset_index(drop=True)


def withdraw(
    store: Store,
    rig: str,
    run: str,
    number: int | None = None,
    *,
    reason: str = "",
    by: str | None = None,
) -> int:
    """Take back one of a run's confirmations, or all, and say how many. The history keeps them."""
    signed, which = sign(by), None if number is None else int(number)

    def record(tx: Transaction) -> tuple[int, bool]:
        stored = runs.require_run(tx, found := rigs.lock_rig(tx, rig), run)
        count = events.withdraw(tx, stored, which, reason, signed)
        if not count and number is not None:
            raise NotFoundError(f"The run '{run}' has no confirmation {number} to withdraw.")
        return count, _record_labels(tx, found, stored)

    count, is_misled = store.database.write(record)
    if is_misled:
        store.progress(_MISLED)
    return count


def list_events(store: Store, rig: str) -> pd.DataFrame:
    """As `tables.EVENTS`: every failure, reset and loss of writes, withdrawn or not."""
    return store.database.read(lambda tx: events.read_events(tx, rigs.require_rig(tx, rig)))


def lost_writes(store: Store) -> list[str]:
    """The rigs of which no run has the all-clear, until someone acknowledges a loss of writes."""
    return list(store.database.read(events.unacknowledged_losses))


def acknowledge_loss(
    store: Store, *, by: str | None = None, reason: str | None = None
) -> list[str]:
    """Say that what the store lost has been entered again. Return the rigs that waited."""
    signed = sign(by)

    def write(tx: Transaction, name: str) -> None:
        rig = rigs.lock_rig(tx, name)
        for number in events.unacknowledged_losses(tx).get(name, ()):
            events.withdraw_event(tx, rig, number, signed, reason=reason)
        record_units(tx, rig)

    waiting = lost_writes(store)
    for name in waiting:
        store.database.write(partial(write, name=name))
    return waiting


def failed(
    store: Store,
    rig: str,
    units: str | Iterable[str],
    *,
    undo: bool = False,
    run: str | None = None,
    by: str | None = None,
) -> list[str]:
    """Record that these units failed at the end of their last run, and name those runs.

    The next training learns from their histories. `undo` takes a failure back: the one at the end
    of `run`, or else of the unit's last run, or the only one that it ever had.
    """
    names, signed = [units] if isinstance(units, str) else list(dict.fromkeys(units)), sign(by)

    def record(tx: Transaction) -> list[str]:
        found = rigs.lock_rig(tx, rig)
        stored, recorded = runs.list_runs(tx, found), events.read_events(tx, found)
        failures, done = events.in_force(recorded, RigEventKind.FAILURE), []
        for unit in names:
            its = _in_time(runs_of_unit(rig, stored, unit))
            if run is not None and run not in [one.name for one in its]:
                raise NotFoundError(f"The unit '{unit}' has no run '{run}'.")
            if undo:
                for failure in _to_take_back(recorded, unit, run, its[-1].name).itertuples():
                    events.withdraw_event(tx, found, failure.number, signed)
                    done.append(failure.run)
                continue
            done.append(last := run or _last_for_certain(its))
            if last not in set(failures["run"]):
                events.record_event(tx, found, RigEventKind.FAILURE, signed, unit=unit, run=last)
        record_units(tx, found, set(names))
        return done

    return store.database.write(record)


def _in_time(stored: Iterable[RigRun]) -> list[RigRun]:
    """By date, and then those with none, in the order added."""
    return sorted(stored, key=lambda run: (run.date is None, run.date or 0))


def _last_for_certain(its: list[RigRun]) -> str:
    latest = pd.Timestamp.now("UTC") + AHEAD
    doubts = [run.name for run in its if run.date is None or run.date > latest]
    if doubts and any(run.date for run in its):
        raise FaultgraphError(
            f"Which run was the last isn't known. Give a past date to {some(doubts)}."
        )
    return its[-1].name


def _to_take_back(recorded: pd.DataFrame, unit: str, run: str | None, last: str) -> pd.DataFrame:
    """One failure or none, so that taking one back twice never erases an earlier one."""
    ever = recorded[(recorded["kind"] == RigEventKind.FAILURE) & (recorded["unit"] == unit)]
    standing = events.in_force(ever, RigEventKind.FAILURE)
    if run is None and ever["run"].nunique() == 1:
        return standing
    meant = standing[standing["run"] == (run or last)]
    if meant.empty and len(standing):
        raise ConflictError(
            f"The unit '{unit}' has no failure at the end of '{run or last}'. It failed after "
            f"{some(standing['run'].tolist())}.",
            Remedy("Name the run whose failure is meant", "run"),
        )
    return meant


def keep_failures(tx: Transaction, rig: Rig, before: list[RigRun]) -> list[str]:
    """After runs were moved, removed or replaced, each failure stays with its unit, at the end of
    what is left of that life. Gives a sentence for each that this changes."""
    failures = events.in_force(events.read_events(tx, rig), RigEventKind.FAILURE)
    if failures.empty:
        return []
    after, said = runs.list_runs(tx, rig), []
    number_of = dict(zip(failures["run"], failures["number"], strict=True))
    for unit in failures["unit"].unique():
        life, its = set(), _in_time(run for run in after if run.unit == unit)
        for ended in _in_time(run for run in before if run.unit == unit):
            life.add(ended.name)
            if ended.name not in number_of:
                continue
            left = [run.name for run in its if run.name in life]
            life, was = set(), f"The unit '{unit}' failed at the end of '{ended.name}'."
            if not left:
                events.withdraw_event(tx, rig, number_of[ended.name], sign())
                said.append(f"{was} No run of that life is left, so the failure is taken back.")
            elif left[-1] != ended.name:
                events.move_failure(tx, rig, number_of[ended.name], left[-1])
                said.append(f"{was} Its failure stays, and is now at the end of '{left[-1]}'.")
    return said


def reset(
    store: Store,
    rig: str,
    *,
    date: str | datetime.date,
    reason: str = "",
    unit: str | None = None,
    parameter: str | None = None,
    undo: bool = False,
    by: str | None = None,
) -> None:
    """Record an overhaul, a recalibration or the end of running in. Runs from that date on start a
    new baseline: of one unit or all, in one parameter or all. `undo` takes that reset back."""
    start, signed = date_of(date), sign(by)
    if start > pd.Timestamp.now("UTC") + AHEAD:
        raise FaultgraphError(
            f"{start:%Y-%m-%d} is in the future.", Remedy("Give a past date", "date")
        )
    if not (undo or reason.strip()):
        raise FaultgraphError("A reset needs a reason.", Remedy("Say what was done", "reason"))

    def record(tx: Transaction) -> None:
        found = rigs.lock_rig(tx, rig)
        if unit is not None:
            runs_of_unit(rig, runs.list_runs(tx, found), unit)
        if parameter is not None and not parameters_of(found, parameter):
            known = some(found.layout.parameters, 20)
            raise NotFoundError(f"The rig '{rig}' has no parameter '{parameter}'. It has {known}.")
        resets = events.in_force(events.read_events(tx, found), RigEventKind.RESET)
        same = [
            one["number"]
            for one in records(resets)
            if (one["unit"], one["parameter"], one["date"]) == (unit, parameter, start)
        ]
        if undo and not same:
            raise NotFoundError("No reset has that date, unit and parameter.")
        if undo:
            events.withdraw_event(tx, found, same[0], signed)
        elif not same:
            said = {"unit": unit, "parameter": parameter, "date": start, "reason": reason.strip()}
            events.record_event(tx, found, RigEventKind.RESET, signed, **said)
        record_units(tx, found, None if unit is None else {unit})

    store.database.write(record)
