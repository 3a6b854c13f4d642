"""Recording what a run really was."""

import pandas as pd

from faultgraph.rudder.catalogue import classes, find_rig, find_run, stored_runs
from faultgraph.store import Store
from faultgraph_cypher.rudder import confirmations, rigs, runs
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.rudder.confirmations import WITHDRAWN
from faultgraph_schema.rudder.rig import check_name
from faultgraph_schema.rudder.verdicts import OWN_WORDS
from faultgraph_schema.signatures import sign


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
    if label not in known:
        for other in known:
            if other.casefold() == label.casefold():
                raise FaultgraphError(f"This rig writes that label '{other}', not '{label}'.")
        for other, meaning in find_rig(store, rig).description.labels.items():
            if other != label and meaning.name.casefold() == label.casefold():
                raise FaultgraphError(f"'{label}' is the plain name of the label '{other}'.")

    def record(tx: Transaction) -> None:
        stored = runs.require_run(tx, rigs.lock_rig(tx, rig), run)
        start, end = 1 if first is None else first, len(stored) if last is None else last
        if not 1 <= start <= end <= len(stored):
            raise FaultgraphError(
                f"The run '{run}' has moments 1 to {len(stored)}, so {start} to {end} "
                "isn't a stretch of it."
            )
        confirmations.confirm(tx, stored, label, (int(start), int(end)), note, signed)

    store.database.write(record)
    if label not in known:
        store.progress(f"'{label}' is a new class for this rig.")


def list_confirmations(
    store: Store, rig: str, run: str | None = None, *, history: bool = False
) -> pd.DataFrame:
    """As `tables.CONFIRMATIONS`, oldest first. `history` adds those that were withdrawn."""
    stored = (
        stored_runs(store, find_rig(store, rig)) if run is None else [find_run(store, rig, run)[1]]
    )
    found = store.database.read(lambda tx: confirmations.history(tx, stored))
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
        stored = runs.require_run(tx, rigs.lock_rig(tx, rig), run)
        count = confirmations.withdraw(tx, stored, which, reason, signed)
        if not count and number is not None:
            raise NotFoundError(f"The run '{run}' has no confirmation {number} to withdraw.")
        return count

    return store.database.write(record)
