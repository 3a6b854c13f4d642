"""Each airframe's verdict and faults: storing them as they were worked out, and reading them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.aircraft import aircraft_key
from faultgraph_cypher.wiring.fleets import read_marginal
from faultgraph_cypher.wiring.seen_before import SameFault, seen_before
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.tables import checked, table
from faultgraph_schema.wiring import record_tables as tables
from faultgraph_schema.wiring.classes import UNDIAGNOSED
from faultgraph_schema.wiring.record_tables import AirframeState, Verdict

_CYPHER = statements_beside(__file__)

_PLAIN = (
    *("aircraft", "summary", "revision", "runs", "inconclusive", "retest_pins", "rests_on"),
    *("rests_on_events", "requirements_owed", "owes_only_deferred_work", "digest"),
)
_TABLES = {
    "coverage": tables.COVERAGE,
    "overrides": tables.OVERRIDES,
    "owed": tables.UNPROVED,
    "unread": tables.UNREAD,
    "concessions": tables.DISPOSITIONS,
    "deferrals": tables.DISPOSITIONS,
}


class OutdatedError(Exception):
    """The airframe is waiting to be assessed again."""


def list_airframes(tx: Transaction, aircraft: str | None = None) -> pd.DataFrame:
    """Newest first."""
    return checked(tables.AIRFRAMES, tx.frame(_CYPHER["airframes"], aircraft=aircraft))


def read_run_names(tx: Transaction, airframe: str) -> list[str]:
    """In the order in which they happened."""
    return (tx.value(_CYPHER["airframe"], airframe=airframe) or {}).get("runs", [])


def read_digests(tx: Transaction, airframes: list[str]) -> dict[str, tuple[str, str]]:
    """The verdict and the record's digest of each that has one."""
    return {row[0]: (row[1], row[2]) for row in tx.value(_CYPHER["digests"], airframes=airframes)}


def read_verdict(tx: Transaction, airframe: str, *, even_outdated: bool = True) -> Verdict:
    stored = tx.value(_CYPHER["airframe"], airframe=airframe)
    if stored is None:
        raise NotFoundError("That airframe's runs have been removed.")
    if stored.get("outdated") and not even_outdated:
        raise OutdatedError
    serial = stored.get("serial")
    return Verdict(
        **{name: stored[name] for name in _PLAIN},
        **{name: table(columns, json.loads(stored[name])) for name, columns in _TABLES.items()},
        serial=serial,
        verdict=AirframeState(stored["verdict"]),
        name=f"serial {serial}" if serial else next(iter(stored["runs"]), "its removed run"),
        faults=read_faults(tx, airframe, cleared=False),
        marginal=read_marginal(tx, airframe),
        released=next(iter(json.loads(stored["released"])), None),
        lapsed=json.loads(stored["lapsed"]) if "lapsed" in stored else None,
        caveats=[*stored["caveats"], *_beyond_its_record(stored)],
    )


def _beyond_its_record(stored: dict[str, Any]) -> Iterator[str]:
    if stored["revisions"] > stored["revision"]:
        yield (
            f"This is against revision {stored['revision']}. "
            f"A newer revision exists: {stored['revisions']}."
        )
    for other in stored["alike"]:
        yield f"Serial {other} is stored apart. If it is this airframe, move its runs here."


def read_faults(tx: Transaction, airframe: str, *, cleared: bool = True) -> pd.DataFrame:
    faults = tx.value(_CYPHER["faults"], airframe=airframe, cleared=cleared)
    for fault in faults:
        places, others = fault["places"] or [], [SameFault(*other) for other in fault["others"]]
        fault["place"] = next(iter(places), None)
        fault["seen_before"] = seen_before(places, fault["symptom"], others, tied=fault["tied"])
    return table(tables.FAULTS, faults)


def read_failures(tx: Transaction, run_key: str) -> pd.DataFrame:
    return table(tables.FAILURES, tx.value(_CYPHER["failures"], run=run_key))


def read_overruled(tx: Transaction, run_key: str) -> dict[str, str]:
    """The cause of each failed node of which a person has said another thing than the model."""
    return json.loads(tx.value(_CYPHER["overruled"], run=run_key) or "{}")


def read_owed(tx: Transaction, airframe: str) -> pd.DataFrame:
    return checked(tables.OWED, tx.table(_CYPHER["owed"], tables.OWED, airframe=airframe))


def fault_id(tx: Transaction, airframe: str, typed: str) -> str:
    """From a fault's id or its number, as in F3."""
    numbered = tx.value(_CYPHER["numbered"], airframe=airframe, number=_number(typed))
    return numbered or typed.strip().capitalize()


def find_fault(
    tx: Transaction, aircraft: str, typed: str, serial: str | None
) -> list[tuple[str | None, str]]:
    """The serial and run of each fault with that id or number."""
    found = tx.value(
        _CYPHER["find_fault"],
        aircraft=key("aircraft", aircraft),
        fault=typed.strip().capitalize(),
        number=_number(typed),
        serial=serial,
    )
    return [(its_serial, run) for its_serial, run in found]


def _number(typed: str) -> int | None:
    letter, digits = typed.strip()[:1], typed.strip()[1:]
    return int(digits) if letter in "Ff" and digits.isdecimal() and len(digits) < 8 else None


Row = dict[str, Any]


@dataclass(frozen=True)
class Assessment:
    """The properties that an airframe's record comes to, for each node that holds some."""

    airframe: Row
    # Each has its `fault`, whether that is `new`, its `failures` by `test`, and its `places` in
    # a `revision`.
    faults: list[Row]
    # The same places, with the `id` of each disposition or work, and whether it is `withdrawn`.
    entries: list[Row]
    runs: list[Row]
    # The id and test of each confirmation that labels a run or holds a repair.
    in_force: list[list[str]] | None
    withdrawn: list[str]


def store_assessment(tx: Transaction, airframe: str, assessment: Assessment) -> None:
    ids = [row["fault"]["id"] for row in assessment.faults]
    tx.run(
        _CYPHER["store_airframe"],
        airframe=airframe,
        row=assessment.airframe,
        faults=ids,
        entries=assessment.entries,
    )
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
    tx.run(_CYPHER["store_airframe"], airframe=airframe, row={}, faults=[], entries=[])
    tx.run(_CYPHER["drop_unused"], airframe=airframe)


def with_new_diagnoses(tx: Transaction, run_keys: Iterable[str]) -> list[str]:
    """The airframes of those runs that show another diagnosis than they were assessed by."""
    return tx.value(_CYPHER["with_new_diagnoses"], runs=list(run_keys))


def unreleased(tx: Transaction, aircraft: str) -> dict[str, str]:
    """The verdict of each airframe that no release stands for, by its key."""
    return dict(tx.value(_CYPHER["unreleased"], aircraft=aircraft_key(aircraft)))


def mark_outdated(tx: Transaction, aircraft: str) -> None:
    """None of those is clear from now on, until it has been assessed again."""
    tx.run(_CYPHER["mark_outdated"], aircraft=aircraft_key(aircraft))


def outdated_airframes(tx: Transaction) -> list[tuple[str, str]]:
    """The aircraft's name and the key of each that is waiting to be assessed again."""
    return [(aircraft, airframe) for aircraft, airframe in tx.value(_CYPHER["outdated"])]
