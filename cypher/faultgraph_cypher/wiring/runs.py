"""Test runs and their readings."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from faultgraph_cypher.database import Transaction, native
from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.wiring.aircraft import (
    Revision,
    aircraft_key,
    build_to,
    find_revision,
    lock_aircraft,
)
from faultgraph_cypher.wiring.diagnoses import delete_diagnoses
from faultgraph_schema.errors import ConflictError, NotFoundError
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.tables import Results

_CYPHER = statements_beside(__file__)

# A from-to reading stands twice, once at each end.
STORED_READINGS = {**tables.READINGS, "result": "str"}


@dataclass(frozen=True)
class Run:
    key: str
    aircraft: str
    name: str
    serial: str | None
    revision: int
    date: datetime.date
    tester: str | None
    stored: datetime.datetime
    digest: str
    # The key of the first run, where this is a retest of it.
    retest_of: str | None

    def __str__(self) -> str:
        return f"{self.name} (serial {self.serial})" if self.serial else self.name


def run_key(aircraft: str, serial: str | None, name: str) -> str:
    return key("run", aircraft, serial, name)


def _runs(tx: Transaction, statement: str, **parameters: object) -> list[Run]:
    rows = tx.run(_CYPHER[statement] + "\n" + _CYPHER["as_runs"], **parameters)
    return [Run(**{name: native(value) for name, value in row.items()}) for row in rows]


def get_run(tx: Transaction, stored_key: str) -> Run | None:
    return next(iter(_runs(tx, "by_key", key=stored_key)), None)


def list_runs(tx: Transaction, aircraft: str | None = None) -> list[Run]:
    """An aircraft's runs, or all, oldest first."""
    return _runs(tx, "all", aircraft=aircraft)


def labelled_runs(tx: Transaction) -> list[Run]:
    return _runs(tx, "labelled")


def retests(tx: Transaction, run: Run) -> list[Run]:
    return _runs(tx, "retests", key=run.key)


def other_airframes(tx: Transaction, run: Run, most: int) -> list[Run]:
    """The last run, up to this one's day, of each other serial that had this hook-up and tester."""
    if run.serial is None:
        return []
    return _runs(tx, "other_airframes", key=run.key, most=most)


def find_run(tx: Transaction, aircraft: str, name: str, serial: str | None = None) -> Run:
    """The serial may be left out where only one airframe has a run of that name."""
    if run := get_run(tx, run_key(aircraft, serial, name)):
        return run
    find_revision(tx, aircraft)
    namesakes = _runs(tx, "by_name", aircraft=aircraft, name=name)
    if serial is None and len(namesakes) == 1:
        return namesakes[0]
    if namesakes:
        stored = ", ".join(map(str, namesakes))
        raise NotFoundError(f"Say with --serial which run you mean. {aircraft} has: {stored}.")
    raise NotFoundError(f"{aircraft} has no run '{name}'. `faultgraph wiring runs` lists them.")


def store_run(
    tx: Transaction,
    revision: Revision,
    name: str,
    results: Results,
    judged: pd.DataFrame,
    *,
    files: Sequence[str] = (),
    retest_of: Run | None = None,
    replace: bool = False,
) -> tuple[Run, bool]:
    """Store a run's judged readings, unless they are there. Say whether anything changed."""
    lock_aircraft(tx, revision.aircraft)
    this_key = run_key(revision.aircraft, results.serial, name)
    first_run = (retest_of.retest_of or retest_of.key) if retest_of else None
    if first_run == this_key:
        raise ConflictError(f"The retest needs another name than '{name}'. Give it with --name.")
    digest = results.digest()

    if stored := get_run(tx, this_key):
        given = {
            "readings": (digest, stored.digest),
            "revision": (revision.number, stored.revision),
            "date": (results.date, stored.date),
            "tester": (results.tester, stored.tester),
            "first run": (first_run, stored.retest_of),
        }
        differences = [what for what, (new, old) in given.items() if new not in (None, old)]
        if not differences:
            return stored, False
        _make_room(tx, stored, differences, replace, first_run)

    build_to(tx, revision, results.serial)
    readings = _at_both_ends(judged)
    tx.run(
        _CYPHER["merge_run"],
        key=this_key,
        aircraft=aircraft_key(revision.aircraft),
        revision=revision.key,
        retest_of=first_run,
        today=datetime.date.today(),
        given={
            "name": name,
            "serial": results.serial,
            "digest": digest,
            "files": list(files),
            "nodes": readings["node"].nunique(),
            "tests": sorted(readings["kind"].unique()),
        },
        date=results.date,
        tester=results.tester,
        header=json.dumps(results.header),
    )
    where = {"run": this_key, "revision": revision.key}
    tx.write_rows(_CYPHER["create_readings"], readings, **where)
    tx.write_rows(_CYPHER["create_labels"], results.labels, **where)
    return find_run(tx, revision.aircraft, name, results.serial), True


def _make_room(
    tx: Transaction, stored: Run, differences: list[str], replace: bool, first_run: str | None
) -> None:
    if not replace:
        raise ConflictError(
            f"{stored.aircraft} already has a run {stored}, and this one differs in its "
            f"{' and '.join(differences)}. Give this one another name (--name) or another serial "
            "(--serial), or replace the stored one (--replace)."
        )
    later = retests(tx, stored)
    confirmed = tx.value(_CYPHER["has_confirmations"], key=stored.key)
    if (first_run and later) or ("revision" in differences and (later or confirmed)):
        raise ConflictError(
            f"The retests or confirmed causes of {stored} wouldn't fit this replacement. Give the "
            "new run another name (--name), or remove the stored run first."
        )
    delete_diagnoses(tx, stored.key)
    tx.run(_CYPHER["delete_readings"], key=stored.key)


def _at_both_ends(readings: pd.DataFrame) -> pd.DataFrame:
    paired = readings["other"].notna()
    mirrored = readings[paired].rename(columns={"node": "other", "other": "node"}).assign(end="to")
    return pd.concat([readings.assign(end=paired.map({True: "from"})), mirrored])


def read_readings(tx: Transaction, run: Run, nodes: list[str] | None = None) -> pd.DataFrame:
    rows = tx.table(_CYPHER["readings"], STORED_READINGS, key=run.key, nodes=nodes)
    return tables.table(STORED_READINGS, rows)


def read_not_passed(tx: Transaction, run: Run) -> list[str]:
    """The nodes with a failed or an inconclusive reading."""
    return tx.value(_CYPHER["not_passed"], key=run.key)


def read_discontinuous(tx: Transaction, run: Run) -> list[int]:
    """The indexes of the nodes that failed continuity."""
    return tx.value(_CYPHER["failed_continuity"], key=run.key)


def read_labels(tx: Transaction, run: Run) -> pd.DataFrame:
    """What people say of the run's nodes: its file's labels, overruled by confirmed causes."""
    rows = tx.table(_CYPHER["labels"], tables.NODE_LABELS, key=run.key)
    return rows.drop_duplicates("node", keep="last")


def delete_run(tx: Transaction, run: Run) -> None:
    lock_aircraft(tx, run.aircraft)
    delete_diagnoses(tx, run.key)
    tx.run(_CYPHER["delete_run"], key=run.key)
