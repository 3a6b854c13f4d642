"""The Python API's front door."""

import difflib
import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
import platformdirs

from faultgraph import backups
from faultgraph.cache import cache_folder
from faultgraph_cypher.address import Address, address_from_environment
from faultgraph_cypher.database import Database
from faultgraph_cypher.formats import Write
from faultgraph_cypher.queries import QueryResult, run_query
from faultgraph_cypher.recipes import Recipe, recipes, refuse_unknown_names
from faultgraph_cypher.server.private import PrivateServer
from faultgraph_schema.errors import FaultgraphError, NotFoundError, ServerError
from faultgraph_schema.progress import Progress, silent

if TYPE_CHECKING:
    import py2neo

    from faultgraph.rudder.api import Rudder
    from faultgraph.rudder.diagnosis import Diagnosed
    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Run


def _catch_up(write: Write) -> None:
    from faultgraph.wiring.record.upgrading import catch_up

    catch_up(write)


class Workspace:
    """A Neo4j store and the work that can be done on it.

    The server is `address`, else `NEO4J_URI`, else a private one in `folder`, which starts when
    it is first needed unless `autostart` is off.
    """

    def __init__(
        self,
        folder: str | Path | None = None,
        *,
        address: Address | None = None,
        progress: Progress = silent,
        autostart: bool = True,
    ) -> None:
        default = os.environ.get("FAULTGRAPH_WORKSPACE") or platformdirs.user_data_dir("faultgraph")
        self.folder = Path(folder or default).expanduser().resolve()
        self._progress = progress
        self._autostart = autostart
        self._own_address = address or address_from_environment()
        self.server = PrivateServer(self.folder / "neo4j", cache_folder(), progress)
        self.database = Database(self._locate, _catch_up)

    @property
    def is_private(self) -> bool:
        """Whether the store is this workspace's own server."""
        return self._own_address is None

    @cached_property
    def wiring(self) -> "Wiring":
        from faultgraph.wiring.api import Wiring

        return Wiring(self.database, self._progress, lambda: self.is_private and self.server.is_new)

    @cached_property
    def rudder(self) -> "Rudder":
        from faultgraph.rudder.api import Rudder

        return Rudder(self.database, self._progress)

    def demo(self) -> tuple[list["Run"], "Diagnosed"]:
        """Store and diagnose a simulated aircraft and a simulated rudder rig."""
        from faultgraph.rudder.simulation import demo

        return self.wiring.demo(), demo(self.rudder)

    @staticmethod
    def cookbook() -> dict[str, Recipe]:
        return recipes()

    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, write: bool = False
    ) -> pd.DataFrame:
        """Run Cypher, or a cookbook query by its name. It is read-only without `write`."""
        return self.run_query(cypher, parameters, write=write).table

    def run_query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        write: bool = False,
        max_rows: int | None = None,
        seconds: float | None = None,
    ) -> QueryResult:
        """As `query`, with limits, and with the graph and the plan beside the table."""
        parameters, cookbook = parameters or {}, recipes()
        if recipe := cookbook.get(cypher):
            cypher, parameters = recipe.cypher, recipe.bind(parameters)
            self.database.read(lambda tx: refuse_unknown_names(tx, parameters))
        elif re.fullmatch(r"[\w-]*", cypher):
            close = difflib.get_close_matches(cypher, cookbook, 1)
            hint = f"Did you mean {close[0]}?" if close else "`faultgraph query` lists them."
            raise NotFoundError(f"The cookbook has no query '{cypher}'. {hint}")
        return run_query(
            self.database, cypher, parameters, write=write, max_rows=max_rows, seconds=seconds
        )

    def py2neo(self) -> "py2neo.Graph":
        """A connected py2neo `Graph`, for notebooks. It can write."""
        try:
            import py2neo
        except ImportError as error:
            raise FaultgraphError('Install the py2neo extra: pip install ".[py2neo]"') from error
        address = self.database.address
        auth = address.username, address.password
        # py2neo reads this variable by itself, and fails on a routing address in it.
        py2neo.NEO4J_URI = None
        return py2neo.Graph(address.uri, auth=auth, name=address.database)

    def time_zone(self, name: str | None = None) -> str:
        """The zone in which a time with no offset is taken. A new one moves no stored time."""
        from faultgraph_cypher import time_zone

        if name:
            self.database.write(lambda tx: time_zone.store_zone(tx, name))
        return self.database.read(time_zone.read_zone).key

    def backup(self, file: str | Path, *, replace: bool = False) -> dict[str, int]:
        """Write all that is stored to one file, and count its nodes and relationships."""
        return backups.back_up(
            self.database, Path(file), everything=self.is_private, replace=replace
        )

    def restore(self, file: str | Path, *, replace: bool = False) -> dict[str, int]:
        """Fill an empty workspace from a backup. With `replace`, what it holds is lost first."""
        private = self.server if self.is_private else None
        database = Database(self._locate, _catch_up, to_restore=True)
        return backups.restore(database, private, Path(file), self._progress, replace=replace)

    def close(self) -> None:
        """Drop the connection. A private server stays up."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _locate(self, check: bool) -> Address:
        if self._own_address:
            return self._own_address
        address = self.server.address()
        if self._autostart and (check or address is None):
            return self.server.start()
        if address is None:
            raise ServerError("The database is stopped. Start it with `faultgraph db start`.")
        return address
