"""The verdict that a change would lead to. The change is made, looked at, and rolled back."""

from collections.abc import Callable
from typing import TypeVar, cast

from faultgraph.wiring.record.verdicts import verdict_of
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Database
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.progress import silent
from faultgraph_schema.wiring.record_tables import Verdict

T = TypeVar("T")
W = TypeVar("W", bound=WiringStore)


class _OneTransaction:
    """Stands in for the database."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def read(self, work: Callable[[Transaction], T]) -> T:
        return work(self._tx)

    write = read


def preview(store: W, run: Run | Airframe, change: Callable[[W], object]) -> Verdict | None:
    """As in `preview(run, lambda wiring: wiring.remove_run(run))`. None if it would have no run."""

    def rehearse(tx: Transaction) -> Verdict | None:
        rehearsal = type(store)(cast(Database, _OneTransaction(tx)), silent)
        change(rehearsal)
        try:
            return verdict_of(rehearsal, run)
        except NotFoundError:
            return None

    return store.database.read_with_locks(rehearse)
