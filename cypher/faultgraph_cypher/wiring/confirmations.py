"""What people found when they checked. It hangs on the run and its nodes, not on a diagnosis."""

import datetime
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass

from faultgraph_cypher.database import Transaction, native
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.wiring.aircraft import find_revision
from faultgraph_cypher.wiring.runs import Run

_CYPHER = statements_beside(__file__)


@dataclass(frozen=True)
class Confirmation:
    run_key: str
    nodes: list[str]
    where: str
    cause: str
    repair: str | None
    # The day that the user gave for the repair, and the moment when it was recorded.
    repaired_on: datetime.date | None
    repair_recorded: datetime.datetime | None
    note: str | None
    recorded: datetime.datetime


def read_confirmations(tx: Transaction, run_key: str) -> list[Confirmation]:
    """Those in force, oldest first."""
    rows = tx.run(_CYPHER["read"], run=run_key)
    return [Confirmation(**{name: native(value) for name, value in row.items()}) for row in rows]


def store_confirmation(
    tx: Transaction,
    run: Run,
    nodes: Sequence[str],
    rank: int | None,
    said: dict[str, str | datetime.date | None],
) -> Confirmation:
    """Record `where`, `cause`, `repair`, `repaired_on` and `note` for these nodes.

    An earlier confirmation of the same nodes is kept as history. Its repair and note carry over
    unless new ones are given; an empty text withdraws them.
    """
    subject = hashlib.sha256(json.dumps(sorted(nodes)).encode()).hexdigest()[:16]
    revision = find_revision(tx, run.aircraft, run.revision)
    tx.run(
        _CYPHER["store"],
        run=run.key,
        revision=revision.key,
        subject=subject,
        nodes=list(nodes),
        rank=rank,
        **said,
    )
    return read_confirmations(tx, run.key)[-1]
