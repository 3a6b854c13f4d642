"""What a fleet's analysis reads, and the patterns and marginal wires that it finds.

What it needs of each run's readings is kept packed, as the run's sample.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from faultgraph_cypher.packing import packed, unpacked
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_cypher.wiring.aircraft import Revision, aircraft_key
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_schema.tables import checked, table
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring.facts import FactKind
from faultgraph_schema.wiring.fleet import FAULTS

_CYPHER = statements_beside(__file__)

# How the key of each sort of member goes on from its revision's.
_PARTS = {f.PIN: "node", f.PLUG: "plug", f.EQUIPMENT: "equipment", f.TESTER: "equipment"}


@dataclass(frozen=True, eq=False)
class Known:
    """What a new airframe is compared with, until the fleet is analysed again."""

    usual: pd.DataFrame
    testers: list[str]
    # The patterns that haven't ended, by their keys, the strongest first.
    scopes: dict[str, f.PatternScope]


def read_growth(tx: Transaction, aircraft: str) -> tuple[int, int, list[str]]:
    """How many airframes there are, how many were last analysed, and which have a new diagnosis."""
    now, then, new = tx.value(_CYPHER["growth"], aircraft=aircraft_key(aircraft)) or (0, 0, [])
    return now, then, new


def mark_compared(tx: Transaction, aircraft: str, airframes: list[str]) -> None:
    tx.lock(aircraft_key(aircraft))
    tx.run(_CYPHER["mark_compared"], airframes=airframes)


def read_stamp(tx: Transaction, aircraft: str) -> str | None:
    return tx.value(_CYPHER["stamp"], aircraft=aircraft_key(aircraft))


def read_known(tx: Transaction, aircraft: str) -> Known:
    (row,) = tx.run(_CYPHER["known"], aircraft=aircraft_key(aircraft))
    scopes = {
        p["key"]: f.PatternScope(
            tuple(p["kinds"]),
            p["of"],
            tuple(p["members"]),
            p["least"],
            p["text"],
            p["at_least"],
            p["at_most"],
        )
        for p in sorted(row["patterns"], key=lambda pattern: pattern["rank"])
    }
    return Known(unpacked(row["usual"]), row["testers"], scopes)


def store_fleet(
    tx: Transaction,
    revision: Revision,
    facts: dict[str, object],
    usual: pd.DataFrame,
    patterns: Sequence[f.Pattern],
    associations: pd.DataFrame,
) -> None:
    """In place of the last analysis. A pattern is tied to the parts of that revision."""
    aircraft, fleet = aircraft_key(revision.aircraft), facts | {"usual": packed(usual)}
    tx.run(
        _CYPHER["store_fleet"], aircraft=aircraft, fleet=fleet, associations=records(associations)
    )
    keys = [f"{aircraft}/pattern/{rank}" for rank in range(1, len(patterns) + 1)]
    listed = records(f.pattern_table(patterns))
    rows = [
        {
            "properties": row
            | asdict(pattern.scope)
            | {"key": key, "rank": rank, "set_up": row["kind"] in f.OF_SET_UP},
            "parts": [f"{_PARTS[pattern.scope.of]}/{name}" for name in pattern.scope.parts],
        }
        for rank, (key, pattern, row) in enumerate(zip(keys, patterns, listed, strict=True), 1)
    ]
    tx.run(_CYPHER["store_patterns"], aircraft=aircraft, revision=revision.key, rows=rows)
    for key, pattern in zip(keys, patterns, strict=True):
        join_pattern(tx, key, pattern.faults)


def join_pattern(tx: Transaction, pattern: str, faults: list[str]) -> None:
    tx.run(_CYPHER["join_pattern"], pattern=pattern, faults=faults)


def store_marginal(tx: Transaction, airframes: list[str], wires: pd.DataFrame) -> None:
    """In place of those that these airframes had. Each row has its run's `key`."""
    tx.run(_CYPHER["store_marginal"], airframes=airframes, rows=records(wires))


def read_marginal(tx: Transaction, airframe: str) -> pd.DataFrame:
    return checked(f.MARGINAL, tx.frame(_CYPHER["marginal"], airframe=airframe))


def read_recurring(tx: Transaction, aircraft: str | None) -> pd.DataFrame:
    return checked(f.RECURRING, tx.frame(_CYPHER["recurring"], aircraft=aircraft))


def read_runs(
    tx: Transaction, aircraft: str, airframes: list[str] | None = None, *, people: bool = False
) -> pd.DataFrame:
    """The diagnosed runs that stand, by each airframe's first day and then by its serial.

    Their `facts` are the conditions that their logs state and, if asked, the `people`.
    """
    facts = [FactKind.CONDITION, FactKind.PERSON] if people else [FactKind.CONDITION]
    runs = tx.frame(
        _CYPHER["runs"],
        aircraft=aircraft_key(aircraft),
        airframes=airframes,
        facts=list(map(str, facts)),
    )
    runs["first"] = runs.groupby("airframe")["date"].transform("min")
    runs["place"] = runs["name"].map(pin_order)
    return runs.sort_values(["first", "place", "airframe", "order"], ignore_index=True)


def read_faults(tx: Transaction, airframes: list[str]) -> pd.DataFrame:
    faults = table(FAULTS, tx.table(_CYPHER["faults"], FAULTS, airframes=airframes))
    return faults.sort_values("key", ignore_index=True)


def read_samples(tx: Transaction, keys: Sequence[str]) -> dict[str, pd.DataFrame]:
    found = tx.stream(_CYPHER["samples"], keys=list(keys))
    return {key: unpacked(content) for key, content in found}


def store_sample(tx: Transaction, aircraft: str, key: str, sample: pd.DataFrame) -> None:
    content = packed(sample)
    tx.run(_CYPHER["store_sample"], aircraft=aircraft_key(aircraft), key=key, content=content)


def drop_other_samples(tx: Transaction, aircraft: str, keys: Sequence[str]) -> None:
    tx.run(_CYPHER["drop_other_samples"], aircraft=aircraft_key(aircraft), keys=list(keys))
