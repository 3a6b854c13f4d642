"""The stored format's version, and the steps that bring an older store up to it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import neo4j
from neo4j.exceptions import ClientError

from faultgraph_cypher.formats import Write
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import HALF_RESTORED, Transaction
from faultgraph_schema.errors import ServerError, StoreVersionError
from faultgraph_schema.graph import declaration, labels

_CYPHER = statements_beside(__file__)

Step = Callable[[Write], None]


def _step(module: str) -> Step:
    """Imported when it is run, so that a store that is up to date doesn't wait for it."""
    return lambda write: import_module(f"faultgraph_cypher.formats.{module}").upgrade(write)


# Step n leads from version n - 1 to n, by statements and functions. A step may be cut short and
# run again, so each of them must be idempotent. Never change a released step.
STEPS: tuple[tuple[str | Step, ...], ...] = (
    (_CYPHER["v1_unique_keys"], _CYPHER["v1_names"], _CYPHER["await_indexes"]),
    (_step("format_2"),),
    (_step("format_3"),),
    (
        _step("format_4"),
        _step("format_4_releases"),
        _step("format_4_rigs"),
    ),
)
FORMAT_VERSION = len(STEPS)

_JUST_CREATED = "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists"


def refuse_newer(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise StoreVersionError(
            f"{what} has format version {version}, and this Faultgraph reads up to version "
            f"{FORMAT_VERSION}. Upgrade Faultgraph. Nothing was changed."
        )


def _declare_names(tx: Transaction) -> None:
    """Neo4j plans a statement anew whenever a name in it is first used, in up to half a second."""
    tx.run(
        _CYPHER["declare_names"],
        labels=sorted(labels()),
        types=sorted({one.name for one in declaration() if one.joins}),
        properties={it.name: True for one in declaration() for it in one.properties},
    )


def migrate(session: neo4j.Session, catch_up: Step, *, to_restore: bool = False) -> None:
    """Bring the store to this format. `catch_up` then does what the steps left to today's rules."""

    def write(work: Callable[[Transaction], Any]) -> Any:
        return session.execute_write(lambda managed: work(Transaction(managed)))

    def run(statement: str, **parameters: int) -> Any:
        return write(lambda tx: tx.value(statement, **parameters))

    store = run(_CYPHER["store"]) or {}
    stored = store.get("version", 0)
    refuse_newer(stored, "This store")
    if store.get("restoring") and not to_restore:
        raise ServerError(HALF_RESTORED)
    if stored < FORMAT_VERSION:
        write(_declare_names)
    for version, step in enumerate(STEPS[stored:], stored + 1):
        for part in step:
            try:
                if isinstance(part, str):
                    run(part)
                else:
                    part(write)
            except ClientError as error:
                # IF NOT EXISTS doesn't hold against a command that is creating the same thing.
                if error.code != _JUST_CREATED:
                    raise
        run(_CYPHER["set_version"], version=version)
    if stored < FORMAT_VERSION or store.get("catching_up"):
        catch_up(write)
        run(_CYPHER["caught_up"])
