"""Writing, refiling and deleting runs. Their airframes' records are the caller's to update."""

import datetime
import json
import secrets
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from faultgraph_cypher import keys
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.aircraft import Revision, aircraft_key, lock_aircraft, read_topology
from faultgraph_cypher.wiring.circumstances import WRITE_CIRCUMSTANCES, circumstances
from faultgraph_cypher.wiring.diagnoses import delete_diagnoses
from faultgraph_cypher.wiring.readings import write_readings
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.tables import is_among, table
from faultgraph_schema.times import stated
from faultgraph_schema.wiring.tables import JUDGED, NODE_LABELS

_CYPHER = statements_beside(__file__)


def dating(day: datetime.date, time: datetime.time | None, zone: datetime.tzinfo) -> dict[str, Any]:
    """The properties of a run that was tested then."""
    span, offset = stated(day, time, zone), time.utcoffset() if time else None
    return {
        "dated": True,
        "date": day,
        "time": time and time.replace(tzinfo=None),
        "offset": None if offset is None else int(offset.total_seconds()),
        "tested_from": span.earliest,
        "tested_until": span.latest,
    }


def write_run(
    tx: Transaction,
    revision: Revision,
    given: dict[str, Any],
    judged: pd.DataFrame,
    labels: pd.DataFrame,
    facts: pd.DataFrame,
    retest_of: Run | None,
    stored: Run | None,
) -> Run:
    """`given` holds its properties, with its name and serial. It takes `stored`'s place, if any."""
    key = runs.run_key(revision.aircraft, given["serial"], given["name"])
    design = read_topology(tx, revision.key)
    read = pd.concat([judged["node"], judged["other"]])
    given = given | {
        "nodes": int(is_among(design.nodes["node"], read).sum()),
        "tests": sorted(judged["kind"].unique()),
        "readings": secrets.token_hex(8),
    }
    tx.run(
        f"{_CYPHER['merge_run']}\n{WRITE_CIRCUMSTANCES}",
        key=key,
        aircraft=aircraft_key(revision.aircraft),
        revision=revision.key,
        given=given,
        **circumstances(design, given["serial"], given["hook_up"], judged, facts),
    )
    if retest_of:
        first = retest_of.retest_of or retest_of.key
        tx.run(_CYPHER["link_retest"], key=key, first=first, last=retest_of.key)
    write_readings(tx, key, revision.key, given["readings"], judged, is_new=not stored)
    tx.write_rows(_CYPHER["create_labels"], labels, run=key, revision=revision.key)
    # A run with no serial, with its retests, is an airframe of its own.
    relative = retest_of or stored
    alone = (
        relative.airframe
        if relative
        else keys.key("airframe", revision.aircraft, None, given["id"])
    )
    return runs.join_airframe(tx, revision.aircraft, key, given["serial"], alone)


def has_confirmations(tx: Transaction, run: Run) -> bool:
    return tx.value(_CYPHER["has_confirmations"], key=run.key)


def file_labels(tx: Transaction, run: Run) -> pd.DataFrame:
    return tx.table(_CYPHER["file_labels"], NODE_LABELS, key=run.key)


def carry_confirmations(tx: Transaction, run: Run, to: str, changed: Collection[str]) -> None:
    """Those whose nodes read as they did go on to the test with that id."""
    tx.run(_CYPHER["carry_confirmations"], key=run.key, old=run.id, new=to, changed=list(changed))


def keep_replaced(tx: Transaction, run: Run, faults: list[dict[str, Any]], rows: list[Any]) -> None:
    """Keep a test's failures and their rows, which other readings in its place don't clear."""
    failed = json.dumps(records(table(JUDGED, rows)))
    tx.run(_CYPHER["keep_replaced"], run=run.key, faults=json.dumps(faults), failed=failed)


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
