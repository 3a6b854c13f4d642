"""Test runs and their readings."""

import datetime
import re
from dataclasses import dataclass
from itertools import chain, count

import pandas as pd

from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, native
from faultgraph_cypher.wiring.aircraft import find_revision, lock_aircraft
from faultgraph_schema.errors import ConflictError, NotFoundError, Remedy
from faultgraph_schema.limits import MAX_NAME_CHARACTERS
from faultgraph_schema.tables import checked
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.listings import RUNS

_CYPHER = statements_beside(__file__)


@dataclass(frozen=True)
class Airframe:
    """A serial, which may have no run yet. Wherever one is asked for, any of its runs will do."""

    aircraft: str
    serial: str | None
    # Its key.
    airframe: str

    @classmethod
    def of(cls, aircraft: str, serial: str) -> "Airframe":
        return cls(aircraft, serial.strip(), airframe_key(aircraft, serial.strip()))


@dataclass(frozen=True)
class Run:
    """A stored test of one airframe."""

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
    # False where `date` is only the day on which it came.
    dated: bool
    # As JSON, where it has its own.
    hook_up: str | None
    # It is new each time that its readings are written.
    readings: str | None
    revision_key: str

    def __str__(self) -> str:
        return f"{self.name} (serial {self.serial})" if self.serial else self.name


def run_key(aircraft: str, serial: str | None, name: str) -> str:
    return key("run", aircraft, serial, name)


def refuse_too_long(*names: str | None) -> None:
    """They make up keys, which Neo4j's index limits."""
    for name in filter(None, names):
        if len(name) > MAX_NAME_CHARACTERS:
            raise ConflictError(
                f"'{name[:40]}...' is too long. A serial, or a run's name, may have "
                f"{MAX_NAME_CHARACTERS} characters."
            )


def _runs(tx: Transaction, statement: str, **parameters: object) -> list[Run]:
    rows = tx.run(_CYPHER[statement] + "\n" + _CYPHER["as_runs"], **parameters)
    found = []
    for row in rows:
        given = {name: native(value) for name, value in row.items()}
        given["time"] = with_offset(given["time"], given.pop("offset"))
        found.append(Run(**given))
    return found


def with_offset(time: datetime.time | None, seconds: int | None) -> datetime.time | None:
    if time is None or seconds is None:
        return time
    return time.replace(tzinfo=datetime.timezone(datetime.timedelta(seconds=seconds)))


def get_run(tx: Transaction, stored_key: str) -> Run | None:
    return next(iter(_runs(tx, "by_key", key=stored_key)), None)


def get_runs(tx: Transaction, stored_keys: list[str]) -> list[Run]:
    return _runs(tx, "by_keys", keys=stored_keys)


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


def airframe_key(aircraft: str, serial: str | None) -> str:
    return key("airframe", aircraft, serial)


def plain_serial(serial: str) -> str:
    """What `17` and `0017` have in common."""
    return re.sub(r"(?<!\d)0+(?=\d)|[\s_-]", "", serial).casefold()


def serials_like(tx: Transaction, aircraft: str, serial: str) -> list[str]:
    """The serials on record that are this one, or may be it typed in another way."""
    name = airframe_key(aircraft, plain_serial(serial))
    return sorted(tx.value(_CYPHER["serials_like"], name=name))


def get_airframe(tx: Transaction, airframe: str) -> Airframe:
    """One that has a verdict."""
    found = tx.value(_CYPHER["airframe"], key=airframe)
    if found is None:
        raise NotFoundError("That airframe's runs have been removed.")
    return Airframe(found[0], found[1], airframe)


def merge_airframe(tx: Transaction, aircraft: str, serial: str) -> Airframe:
    airframe = Airframe.of(aircraft, serial)
    owner = key("aircraft", aircraft)
    tx.run(_CYPHER["merge_airframe"], aircraft=owner, airframe=airframe.airframe, serial=serial)
    return airframe


def airframe_runs(tx: Transaction, airframe: str) -> list[Run]:
    return _runs(tx, "of_airframe", key=airframe)


def outdated_runs(tx: Transaction, airframe: str) -> list[Run]:
    return _runs(tx, "outdated", key=airframe)


def take_runs_to_judge_again(tx: Transaction, airframe: str) -> list[Run]:
    """Those that a migration has marked. The marks are taken off."""
    return _runs(tx, "to_judge_again", key=airframe)


def join_airframe(
    tx: Transaction, aircraft: str, stored_key: str, serial: str | None, airframe: str
) -> Run:
    """Make the run one of its serial's tests or, where it has no serial, one of that airframe's."""
    airframe = airframe_key(aircraft, serial) if serial else airframe
    return _runs(tx, "join_airframe", run=stored_key, airframe=airframe)[0]


def read_summaries(tx: Transaction, run_keys: list[str]) -> pd.DataFrame:
    """Counts for each run, by people's causes where there are any. Blank with no diagnosis."""
    rows = tx.frame(_CYPHER["summaries"], runs=run_keys)
    return checked(RUNS, rows.assign(tests=[", ".join(tests) for tests in rows["tests"]]))


def read_labels(tx: Transaction, run: Run) -> pd.DataFrame:
    """What people say of the run's nodes: its file's labels, overruled by confirmed causes."""
    rows = tx.table(_CYPHER["labels"], tables.NODE_LABELS, key=run.key)
    return rows.drop_duplicates("node", keep="last")
