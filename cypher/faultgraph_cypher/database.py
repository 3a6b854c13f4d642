"""The one seam through which Faultgraph speaks to Neo4j."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from faultgraph_cypher.address import Address, tls_mismatch
from faultgraph_cypher.disk_space import require_disk_space
from faultgraph_cypher.migrations import Step, migrate
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import FaultgraphError, ServerError

T = TypeVar("T")
# Says where the server is. Given True, it first makes sure that a private one works.
Locate = Callable[[bool], Address]

# A cluster can take most of a minute to change its leader. A private server has none to wait for.
_RETRY_SECONDS, _PRIVATE_RETRY_SECONDS = 60, 5


class _RollBack(Exception):
    """Ends a managed transaction without a commit, and carries its result out."""


class OneTransaction:
    """Stands in for the database, so that several workflows share a transaction."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx

    def read(self, work: Callable[[Transaction], T]) -> T:
        return work(self._tx)

    write = read_with_locks = read


class Database:
    """Connects when first used, and again after the server has been away."""

    def __init__(self, locate: Locate, catch_up: Step, *, to_restore: bool = False) -> None:
        self._locate, self.catch_up, self._to_restore = locate, catch_up, to_restore
        self._connection: tuple[neo4j.Driver, Address] | None = None
        self._connecting = threading.Lock()

    @property
    def address(self) -> Address:
        with self._explained():
            return self._connect()[1]

    def read(self, work: Callable[[Transaction], T]) -> T:
        with self.session() as session:
            return session.execute_read(lambda managed: work(self._begin(managed)))

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` as one transaction. After a transient error, it is run again."""

        def checked(managed: neo4j.ManagedTransaction) -> T:
            tx = Transaction(managed)
            try:
                result = work(tx)
            except FaultgraphError:
                self._refuse_half_restored(tx)
                raise
            # Last, since a restore may have begun while this waited for a lock.
            self._refuse_half_restored(tx)
            if tx.written:
                self.require_disk_space(tx.written)
            return result

        with self.session() as session:
            return session.execute_write(checked)

    def read_with_locks(self, work: Callable[[Transaction], T]) -> T:
        """`work` may take locks, but nothing is committed, so it runs on a full disk too."""

        def rolled_back(managed: neo4j.ManagedTransaction) -> T:
            raise _RollBack(work(self._begin(managed)))

        try:
            with self.session() as session:
                return session.execute_write(rolled_back)
        except _RollBack as done:
            return done.args[0]

    def last_write(self) -> frozenset[str]:
        """A mark that changes whenever anyone commits a write."""
        with self.session() as session:
            session.execute_read(lambda managed: managed.run("RETURN 1").consume())
            return session.last_bookmarks().raw_values

    def require_disk_space(self, written: int = 0) -> None:
        if folder := self.address.data_folder:
            require_disk_space(folder, written)

    def _begin(self, managed: neo4j.ManagedTransaction) -> Transaction:
        tx = Transaction(managed)
        self._refuse_half_restored(tx)
        return tx

    def _refuse_half_restored(self, tx: Transaction) -> None:
        if not self._to_restore:
            tx.refuse_half_restored()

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
                self._connection = self._open()
            return self._connection

    def _open(self) -> tuple[neo4j.Driver, Address]:
        """A private server that is running is taken to work, and is looked into if it doesn't."""
        address = self._locate(False)
        try:
            return self._opened_at(address), address
        except (exceptions.DriverError, exceptions.DatabaseError, exceptions.TransientError):
            if not address.data_folder:
                raise
        address = self._locate(True)
        return self._opened_at(address), address

    def _opened_at(self, address: Address) -> neo4j.Driver:
        driver = _driver(address)
        try:
            _verify(driver, address)
            # This goes to a cluster's leader, so later reads see all earlier commands.
            with _session(driver, address) as session:
                migrate(session, self.catch_up, to_restore=self._to_restore)
        except BaseException:
            driver.close()
            raise
        return driver

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exceptions.AuthError as error:
            raise ServerError(
                "Neo4j refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except exceptions.IncompleteCommit as error:  # first, since it is a ServiceUnavailable
            self.close()
            raise ServerError(
                "Neo4j went away before it confirmed a write, which is either wholly stored or "
                "not at all. Look before you repeat the command."
            ) from error
        except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
            self.close()
            raise ServerError(
                "Neo4j doesn't answer. Check NEO4J_URI if you set it, or run `faultgraph db "
                "start`; then repeat the command."
            ) from error
        except exceptions.ConnectionAcquisitionTimeoutError as error:
            self.close()
            raise ServerError(
                "Neo4j gave no connection in time: it is overloaded, paused or still starting. "
                "Wait a little, then repeat the command."
            ) from error
        except exceptions.Neo4jError as error:
            if not isinstance(error, exceptions.ClientError):
                self.close()  # connecting anew restarts a private server that needs it
            raise ServerError(f"Neo4j refused: {error.message} {_advice(error)}".strip()) from error


def _driver(address: Address) -> neo4j.Driver:
    try:
        return neo4j.GraphDatabase.driver(
            address.uri,
            auth=(address.username, address.password),
            connection_timeout=10,
            max_transaction_retry_time=_PRIVATE_RETRY_SECONDS
            if address.data_folder
            else _RETRY_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )
    except (exceptions.ConfigurationError, ValueError) as error:
        raise ServerError(
            f"NEO4J_URI should look like neo4j://host:7687 or bolt://host:7687. {error}"
        ) from error


def _verify(driver: neo4j.Driver, address: Address) -> None:
    try:
        driver.verify_connectivity()
    except (exceptions.ServiceUnavailable, exceptions.SessionExpired) as error:
        if mismatch := tls_mismatch(address.uri):
            raise ServerError(mismatch) from error
        raise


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
    return "If the server's disk is full, free some space. Then repeat the command."
