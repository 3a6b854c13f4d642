"""Each airframe's stored record: the state of its faults, and its verdict."""

from collections.abc import Iterable

from faultgraph_cypher.database import Transaction


def update_records(tx: Transaction, run_keys: Iterable[str]) -> None:
    """Bring the records of these runs' airframes up to date.

    Call it last in any transaction that changes which diagnosis a run shows, with the aircraft
    locked.
    """
