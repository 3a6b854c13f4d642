"""Changing how a run is filed. Its airframe's record is the caller's to bring up to date."""

from collections.abc import Sequence
from typing import Any

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.aircraft import aircraft_key, lock_aircraft
from faultgraph_cypher.wiring.diagnoses import delete_diagnoses
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import ConflictError

_CYPHER = statements_beside(__file__)


def refile(tx: Transaction, run: Run, serial: str | None, name: str) -> Run:
    """Under that serial and name, with all that hangs on it."""
    new = runs.run_key(run.aircraft, serial, name)
    if taken := runs.get_run(tx, new):
        raise ConflictError(
            f"{run.aircraft} already has a run {taken}. Give one of the two another name first."
        )
    tx.run(_CYPHER["rekey"], old=run.key, new=new, name=name, serial=serial)
    if serial != run.serial:
        runs.join_airframe(tx, run.aircraft, new, serial, run.airframe)
        tx.run(_CYPHER["carry_changes"], key=new)
    return runs.find_run(tx, run.aircraft, name, serial)


def carry_faults(tx: Transaction, faults: Sequence[str], source: str, airframe: str) -> None:
    tx.run(_CYPHER["carry_faults"], faults=list(faults), source=source, airframe=airframe)


def unlink(tx: Transaction, run: Run) -> None:
    tx.run(_CYPHER["unlink"], key=run.key)


def set_properties(tx: Transaction, run: Run, given: dict[str, Any]) -> None:
    tx.run(_CYPHER["set"], key=run.key, given=given)


def delete_run(tx: Transaction, run: Run) -> None:
    lock_aircraft(tx, run.aircraft)
    delete_diagnoses(tx, run.key)
    tx.run(_CYPHER["delete_run"], key=run.key)


def delete_airframes_entries(tx: Transaction, aircraft: str) -> None:
    tx.run(_CYPHER["delete_entries"], aircraft=aircraft_key(aircraft))
