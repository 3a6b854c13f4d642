"""Statements that take effect together, and the tables that go in and out of them."""

from collections.abc import Iterable, Iterator
from typing import Any

import neo4j
import pandas as pd

from faultgraph_cypher.disk_space import bytes_written
from faultgraph_schema.errors import ServerError

BATCH_ROWS = 20_000
HALF_RESTORED = (
    "A restore is under way, or was cut short. Wait for it, or repeat "
    "`faultgraph db restore FILE --replace`."
)
_RESTORING = "MATCH (store:Faultgraph {key: 'store'}) RETURN store.restoring"


def native(value: Any) -> Any:
    return value.to_native() if hasattr(value, "to_native") else value


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A table as Cypher parameters. The driver would send a missing value as NaN, not null."""
    columns = [column.to_numpy(dtype=object, na_value=None).tolist() for _, column in frame.items()]
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


class Transaction:
    """Statements that take effect together or not at all."""

    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction
        # Roughly what committing would add to the disk.
        self.written = 0

    def run(self, statement: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return [dict(record) for record in self._fetch(statement, parameters)[1]]

    def stream(self, statement: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        return iter(self._transaction.run(statement, parameters))

    def value(self, statement: str, /, **parameters: Any) -> Any:
        """The first value of the first record, or None where there is no record."""
        _, found = self._fetch(statement, parameters)
        return found[0][0] if found else None

    def frame(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """A small result, record by record, with dates and times as Python's own."""
        columns, found = self._fetch(statement, parameters)
        return pd.DataFrame([list(map(native, record)) for record in found], columns=columns)

    def table(self, statement: str, columns: Iterable[str], /, **parameters: Any) -> pd.DataFrame:
        """A large result, which the statement returns as `collect([...])` for speed."""
        _, chunks = self._fetch(statement, parameters)
        return pd.DataFrame([row for chunk in chunks for row in chunk[0]], columns=list(columns))

    def write_rows(self, statement: str, rows: pd.DataFrame, /, **parameters: Any) -> None:
        """Run a statement that unwinds `$rows`, a batch at a time."""
        for start in range(0, len(rows), BATCH_ROWS):
            # Cypher reads an absent key as null, and it costs nothing to send.
            batch = records(rows.iloc[start : start + BATCH_ROWS].dropna(axis=1, how="all"))
            self._fetch(statement, parameters | {"rows": batch})

    def lock(self, key: str) -> bool:
        """Make other writers of that node wait for this transaction. False if it is absent."""
        statement = "MATCH (n:Faultgraph {key: $key}) SET n.locked = true REMOVE n.locked RETURN 1"
        return self.value(statement, key=key) is not None

    def refuse_half_restored(self) -> None:
        if self.value(_RESTORING):
            raise ServerError(HALF_RESTORED)

    def _fetch(
        self, statement: str, parameters: dict[str, Any]
    ) -> tuple[list[str], list[neo4j.Record]]:
        result = self._transaction.run(statement, parameters)
        columns, found = list(result.keys()), list(result)
        self.written += bytes_written(result.consume().counters, parameters)
        return columns, found
