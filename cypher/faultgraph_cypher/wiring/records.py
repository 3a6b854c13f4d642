"""Storing each airframe's verdict and faults, as they have been worked out."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.aircraft import aircraft_key
from faultgraph_schema.wiring.classes import UNDIAGNOSED

_CYPHER = statements_beside(__file__)

Row = dict[str, Any]


@dataclass(frozen=True)
class Assessment:
    """The properties that an airframe's record comes to, for each node that holds some."""

    airframe: Row
    # Each has its `fault`, whether that is `new`, and its `failures` by `test`.
    faults: list[Row]
    runs: list[Row]
    # The id and test of each confirmation that labels a run or holds a repair.
    in_force: list[list[str]] | None
    withdrawn: list[str]


def store_assessment(tx: Transaction, airframe: str, assessment: Assessment) -> None:
    ids = [row["fault"]["id"] for row in assessment.faults]
    tx.run(_CYPHER["store_airframe"], airframe=airframe, row=assessment.airframe, faults=ids)
    if assessment.faults:
        tx.run(
            _CYPHER["store_faults"],
            airframe=airframe,
            rows=assessment.faults,
            undiagnosed=UNDIAGNOSED,
        )
    tx.run(_CYPHER["store_runs"], airframe=airframe, rows=assessment.runs)
    if assessment.in_force is not None:
        said = {"in_force": assessment.in_force, "withdrawn": assessment.withdrawn}
        tx.run(_CYPHER["store_confirmations"], airframe=airframe, **said)


def drop_assessment(tx: Transaction, airframe: str) -> None:
    """Of an airframe that has no run left."""
    tx.run(_CYPHER["store_airframe"], airframe=airframe, row={}, faults=[])
    tx.run(_CYPHER["drop_unused"], airframe=airframe)


def with_new_diagnoses(tx: Transaction, run_keys: Iterable[str]) -> list[str]:
    """The airframes of those runs that show another diagnosis than they were assessed by."""
    return tx.value(_CYPHER["with_new_diagnoses"], runs=list(run_keys))


def airframe_keys(tx: Transaction, aircraft: str) -> list[str]:
    return tx.value(_CYPHER["of_aircraft"], aircraft=aircraft_key(aircraft))


def outdated_airframes(tx: Transaction) -> list[tuple[str, str]]:
    """The aircraft's name and the key of each that is waiting to be assessed again."""
    return [(aircraft, airframe) for aircraft, airframe in tx.value(_CYPHER["outdated"])]
