"""Test runs and their readings."""

import datetime
from dataclasses import dataclass
from itertools import chain, count

import pandas as pd

from faultgraph_cypher.database import Transaction, native
from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.wiring.aircraft import find_revision, lock_aircraft
from faultgraph_schema.errors import ConflictError, NotFoundError, Remedy
from faultgraph_schema.tables import checked
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.listings import RUNS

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
    time: datetime.time | None
    # Its test in the airframe's record. It lasts through a move, but not through other readings.
    id: str
    # Its airframe's key.
    airframe: str
    by: str | None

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
        raise NotFoundError(f"{aircraft} has: {stored}", Remedy("Say which run you mean", "serial"))
    raise NotFoundError(f"{aircraft} has no run '{name}'. `faultgraph wiring runs` lists them.")


def lock_run(tx: Transaction, run: Run) -> Run:
    """Lock its aircraft, and return the run as it is now, unless it has become another."""
    lock_aircraft(tx, run.aircraft)
    stored = get_run(tx, run.key)
    if stored is None or stored.id != run.id:
        raise ConflictError(f"{run} has been {'replaced' if stored else 'moved or removed'}.")
    return stored


def free_name(tx: Transaction, aircraft: str, serial: str | None, name: str) -> str:
    names = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(one for one in names if get_run(tx, run_key(aircraft, serial, one)) is None)


def airframe_key(aircraft: str, serial: str) -> str:
    return key("airframe", aircraft, serial)


def airframe_runs(tx: Transaction, airframe: str) -> list[Run]:
    return _runs(tx, "of_airframe", key=airframe)


def join_airframe(tx: Transaction, stored_key: str, relative: Run | None) -> str:
    """A run with no serial, with its retests, is an airframe of its own. Return its key."""
    (run,) = _runs(tx, "by_key", key=stored_key)
    if run.serial:
        airframe = airframe_key(run.aircraft, run.serial)
    else:
        airframe = relative.airframe if relative else key("airframe", run.aircraft, None, run.id)
    tx.run(_CYPHER["join_airframe"], run=run.key, airframe=airframe)
    return airframe


def read_summaries(tx: Transaction, run_keys: list[str]) -> pd.DataFrame:
    """Counts for each run, by people's causes where there are any. Blank with no diagnosis."""
    rows = tx.frame(_CYPHER["summaries"], runs=run_keys)
    return checked(RUNS, rows.assign(tests=[", ".join(tests) for tests in rows["tests"]]))


def read_readings(tx: Transaction, run: Run, nodes: list[str] | None = None) -> pd.DataFrame:
    rows = tx.table(_CYPHER["readings"], STORED_READINGS, key=run.key, nodes=nodes)
    return tables.table(STORED_READINGS, rows)


def read_labels(tx: Transaction, run: Run) -> pd.DataFrame:
    """What people say of the run's nodes: its file's labels, overruled by confirmed causes."""
    rows = tx.table(_CYPHER["labels"], tables.NODE_LABELS, key=run.key)
    return rows.drop_duplicates("node", keep="last")
