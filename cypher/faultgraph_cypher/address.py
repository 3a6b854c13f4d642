"""Where a Neo4j server is, and how to sign in to it."""

import os
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Address:
    uri: str
    username: str = "neo4j"
    password: str = field(default="", repr=False)
    # None is the user's home database.
    database: str | None = None
    # Where a private server keeps its files, so that its disk can be watched.
    data_folder: Path | None = field(default=None, repr=False, compare=False)


def address_from_environment() -> Address | None:
    uri = os.environ.get("NEO4J_URI")
    if not uri:
        return None
    return Address(
        uri,
        os.environ.get("NEO4J_USERNAME") or "neo4j",
        os.environ.get("NEO4J_PASSWORD", ""),
        os.environ.get("NEO4J_DATABASE") or None,
    )
