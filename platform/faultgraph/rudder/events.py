"""What people record: what a run really was, and which units failed."""

from collections.abc import Iterable

import pandas as pd

from faultgraph.rudder.catalogue import classes, find_rig, find_run, stored_runs
from faultgraph.rudder.units import follow, record_units, runs_of_unit, units_of
from faultgraph.store import Store
from faultgraph_cypher.rudder import events, rigs, runs
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.rudder.rig import ALL_HEALTHY, check_name
from faultgraph_schema.rudder.verdicts import OWN_WORDS, WITHDRAWN
from faultgraph_schema.signatures import sign
from faultgraph_schema.wording import some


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

    def record(tx: Transaction) -> None:
        stored = runs.require_run(tx, found := rigs.lock_rig(tx, rig), run)
        start, end = 1 if first is None else first, len(stored) if last is None else last
        if not 1 <= start <= end <= len(stored):
            raise FaultgraphError(
                f"The run '{run}' has moments 1 to {len(stored)}, so {start} to {end} "
                "isn't a stretch of it."
            )
        events.confirm(tx, stored, label, (int(start), int(end)), note, signed)
        record_units(tx, found, units_of([stored]))

    store.database.write(record)
    if label not in known:
        store.progress(f"'{label}' is a new class for this rig.")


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

    def record(tx: Transaction) -> int:
        stored = runs.require_run(tx, found := rigs.lock_rig(tx, rig), run)
        count = events.withdraw(tx, stored, which, reason, signed)
        if not count and number is not None:
            raise NotFoundError(f"The run '{run}' has no confirmation {number} to withdraw.")
        record_units(tx, found, units_of([stored]))
        return count

    return store.database.write(record)


def failed(
    store: Store,
    rig: str,
    units: str | Iterable[str],
    *,
    undo: bool = False,
    by: str | None = None,
) -> list[str]:
    """Record that these units failed at the end of their last run, and name those runs.

    The next training learns from their histories. `undo` takes back each unit's last failure.
    """
    names, signed = [units] if isinstance(units, str) else list(dict.fromkeys(units)), sign(by)

    def record(tx: Transaction) -> list[str]:
        found = rigs.lock_rig(tx, rig)
        stored = runs.list_runs(tx, found)
        for name in set(names) - units_of(stored):
            runs_of_unit(rig, stored, name)
        ordered = follow(tx, found, set(names)).ordered
        if not undo and (doubts := ordered.loc[~ordered["is_placed"], "run"].tolist()):
            raise FaultgraphError(
                f"Which run was the last isn't known. Give a past date to {some(doubts)}."
            )
        last = (ordered[ordered["failed"]] if undo else ordered).drop_duplicates(
            "unit", keep="last"
        )
        for run in runs.require_runs(tx, found, last["run"].tolist()):
            events.record_failure(tx, run, None if undo else signed)
        record_units(tx, found, set(names))
        return last["run"].tolist()

    return store.database.write(record)
