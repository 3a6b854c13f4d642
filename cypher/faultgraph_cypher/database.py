"""The one seam through which Faultgraph speaks to Neo4j."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
import pandas as pd
from neo4j import exceptions

from faultgraph_cypher.address import Address
from faultgraph_cypher.migrations import migrate
from faultgraph_schema.errors import ServerError

T = TypeVar("T")

BATCH_ROWS = 10_000
_RETRY_SECONDS = 5


def records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """A table as Cypher parameters. The driver would send a missing value as NaN, not null."""
    columns = [column.to_numpy(dtype=object, na_value=None).tolist() for _, column in frame.items()]
    names = list(frame.columns)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


class Transaction:
    """Statements that take effect together or not at all."""

    def __init__(self, transaction: neo4j.ManagedTransaction) -> None:
        self._transaction = transaction

    def run(self, statement: str, /, **parameters: Any) -> list[dict[str, Any]]:
        return [dict(record) for record in self._transaction.run(statement, parameters)]

    def stream(self, statement: str, /, **parameters: Any) -> Iterator[neo4j.Record]:
        return iter(self._transaction.run(statement, parameters))

    def value(self, statement: str, /, **parameters: Any) -> Any:
        """The first value of the first record, or None where there is no record."""
        values = self._transaction.run(statement, parameters).value()
        return values[0] if values else None

    def frame(self, statement: str, /, **parameters: Any) -> pd.DataFrame:
        """A small result, record by record, with dates and times as Python's own."""
        result = self._transaction.run(statement, parameters)
        rows = [[native(value) for value in record] for record in result]
        return pd.DataFrame(rows, columns=list(result.keys()))

    def table(self, statement: str, columns: Iterable[str], /, **parameters: Any) -> pd.DataFrame:
        """A large result, which the statement returns as `collect([...])` for speed."""
        chunks = self._transaction.run(statement, parameters).value()
        return pd.DataFrame([row for chunk in chunks for row in chunk], columns=list(columns))

    def write_rows(self, statement: str, rows: pd.DataFrame, /, **parameters: Any) -> None:
        """Run a statement that unwinds `$rows`, a batch at a time."""
        for start in range(0, len(rows), BATCH_ROWS):
            # Cypher reads an absent key as null, and it costs nothing to send.
            batch = records(rows.iloc[start : start + BATCH_ROWS].dropna(axis=1, how="all"))
            self._transaction.run(statement, parameters, rows=batch).consume()

    def lock(self, key: str) -> bool:
        """Make other writers of that node wait for this transaction. False if it is absent."""
        statement = "MATCH (n:Faultgraph {key: $key}) SET n.locked = true REMOVE n.locked RETURN 1"
        return self.value(statement, key=key) is not None


def native(value: Any) -> Any:
    return value.to_native() if hasattr(value, "to_native") else value


class Database:
    """Connects when first used, and again after the server has been away."""

    def __init__(self, locate: Callable[[], Address], *, to_restore: bool = False) -> None:
        self._locate, self._to_restore = locate, to_restore
        self._connection: tuple[neo4j.Driver, Address] | None = None
        self._connecting = threading.Lock()

    @property
    def address(self) -> Address:
        with self._explained():
            return self._connect()[1]

    def read(self, work: Callable[[Transaction], T]) -> T:
        with self.session() as session:
            return session.execute_read(lambda transaction: work(Transaction(transaction)))

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` as one transaction. After a transient error, it is run again."""
        with self.session() as session:
            return session.execute_write(lambda transaction: work(Transaction(transaction)))

    @contextmanager
    def session(self, **settings: Any) -> Iterator[neo4j.Session]:
        with self._explained(), _session(*self._connect(), **settings) as session:
            yield session

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection[0].close()

    def _connect(self) -> tuple[neo4j.Driver, Address]:
        with self._connecting:
            if self._connection is None:
                address = self._locate()
                self._connection = _driver(address), address
                try:
                    self._connection[0].verify_connectivity()
                    # This goes to a cluster's leader, so later reads see all earlier commands.
                    with _session(*self._connection) as session:
                        migrate(session, to_restore=self._to_restore)
                except BaseException:
                    self.close()
                    raise
            return self._connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            raise ServerError(
                "Neo4j refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            self.close()
            raise ServerError(
                "Neo4j doesn't answer. Check NEO4J_URI if you set it, or run `faultgraph db "
                "start`; then repeat the command. Nothing is left half stored."
            ) from error
        except exceptions.Neo4jError as error:
            raise ServerError(f"Neo4j refused: {error.message} {_advice(error)}".strip()) from error


def _driver(address: Address) -> neo4j.Driver:
    try:
        return neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.username, address.password),
            connection_timeout=10,
            max_transaction_retry_time=_RETRY_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (exceptions.ConfigurationError, ValueError) as error:
        raise ServerError(
            f"NEO4J_URI should look like neo4j://host:7687 or bolt://host:7687. {error}"
        ) from error


def _session(driver: neo4j.Driver, address: Address, **settings: Any) -> neo4j.Session:
    # Shared bookmarks give read-your-writes on a cluster.
    bookmarks = driver.execute_query_bookmark_manager
    return driver.session(database=address.database, bookmark_manager=bookmarks, **settings)


def _advice(error: exceptions.Neo4jError) -> str:
    code = error.code or ""
    if "Memory" in code:
        return "Nothing was stored. Split the input, or give the server more memory."
    if "DatabaseNotFound" in code:
        return "Check NEO4J_DATABASE."
    if isinstance(error, exceptions.ClientError):
        return ""
    return (
        "Nothing is left half stored. If the server's disk is full, free some space and restart "
        "it (`faultgraph db stop`); then repeat the command."
    )
