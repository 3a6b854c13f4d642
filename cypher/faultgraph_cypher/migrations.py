"""The stored format's version, and the steps that bring an older store up to it."""

from collections.abc import Callable
from importlib import import_module

import neo4j
from neo4j.exceptions import ClientError

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import ServerError, StoreVersionError

_CYPHER = statements_beside(__file__)


def _wiring(module: str) -> Callable[[neo4j.Session], None]:
    """Imported when it is run, so that a store that is up to date doesn't wait for the rules."""

    def step(session: neo4j.Session) -> None:
        upgrade = import_module(f"faultgraph_cypher.wiring.{module}").upgrade
        upgrade(lambda work: session.execute_write(lambda tx: work(Transaction(tx))))

    return step


# Step n leads from version n - 1 to n, by statements and functions. A step may be cut short and
# run again, so each of them must be idempotent. Never change a released step.
STEPS: tuple[tuple[str | Callable[[neo4j.Session], None], ...], ...] = (
    (_CYPHER["v1_unique_keys"], _CYPHER["v1_names"], _CYPHER["await_indexes"]),
    (_wiring("format_2"),),
    (_wiring("format_3"),),
)
FORMAT_VERSION = len(STEPS)

_JUST_CREATED = "Neo.ClientError.Schema.EquivalentSchemaRuleAlreadyExists"


def refuse_newer(version: int, what: str) -> None:
    if version > FORMAT_VERSION:
        raise StoreVersionError(
            f"{what} has format version {version}, and this Faultgraph reads up to version "
            f"{FORMAT_VERSION}. Upgrade Faultgraph. Nothing was changed."
        )


def migrate(session: neo4j.Session, *, to_restore: bool = False) -> None:
    def run(statement: str, **parameters: int) -> list[int]:
        return session.execute_write(lambda tx: tx.run(statement, parameters).value())

    stored = max(run(_CYPHER["version"]), default=0)
    refuse_newer(stored, "This store")
    if not to_restore and run(_CYPHER["restoring"]):
        raise ServerError(
            "A restore is under way, or was cut short. Wait for it, or repeat "
            "`faultgraph db restore FILE --replace`."
        )
    for version, step in enumerate(STEPS[stored:], stored + 1):
        for statement in step:
            try:
                run(statement) if isinstance(statement, str) else statement(session)
            except ClientError as error:
                # IF NOT EXISTS doesn't hold against a command that is creating the same thing.
                if error.code != _JUST_CREATED:
                    raise
        run(_CYPHER["set_version"], version=version)
