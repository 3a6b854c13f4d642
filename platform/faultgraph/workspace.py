"""The Python API's front door."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import platformdirs

from faultgraph_cypher.address import Address, address_from_environment
from faultgraph_cypher.database import Database
from faultgraph_cypher.server.private import PrivateServer
from faultgraph_schema.errors import ServerError
from faultgraph_schema.progress import Progress, silent

if TYPE_CHECKING:
    from faultgraph.rudder.api import Rudder


def cache_folder() -> Path:
    """Where Neo4j's jars and any installed Java are kept, for all workspaces."""
    return Path(os.environ.get("FAULTGRAPH_CACHE") or platformdirs.user_cache_dir("faultgraph"))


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
        self.database = Database(self._locate)

    @cached_property
    def rudder(self) -> "Rudder":
        from faultgraph.rudder.api import Rudder

        return Rudder(self.database, self._progress)

    def close(self) -> None:
        """Drop the connection. A private server stays up."""
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _locate(self) -> Address:
        if self._own_address:
            return self._own_address
        address = self.server.start() if self._autostart else self.server.address()
        if address is None:
            raise ServerError("The database is stopped. Start it with `faultgraph db start`.")
        return address
