"""One wire, part, plug or tester connector, through all revisions and airframes."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any, NamedTuple

import pandas as pd

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, native
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import about
from faultgraph_schema.wiring.about import ItemKind
from faultgraph_schema.wiring.tables import DIODE

_CYPHER = statements_beside(__file__)


class PinsRead(NamedTuple):
    """The pins whose readings are an item's, in one revision."""

    revision: str
    pins: Collection[str]
    # Whether a reading from one of them to any other pin counts.
    to_any: bool = True
    # The keys of the runs that count. None for all.
    runs: list[str] | None = None


def kind_and_name(key: str) -> tuple[ItemKind, str]:
    """A key goes `revision/AIRCRAFT/DIGEST/KIND/NAME`."""
    *_, kind, name = key.split("/", 4)
    return ItemKind(kind), name


def _kind(key: str) -> ItemKind:
    return kind_and_name(key)[0]


def read_named(tx: Transaction, aircraft: str, name: str) -> dict[ItemKind, list[dict[str, Any]]]:
    """The properties of all that have this name, oldest revision first."""
    named = defaultdict(list)
    for item in tx.value(_CYPHER["named"], aircraft=aircraft, name=name):
        named[_kind(item["key"])].append(item)
    return {kind: named[kind] for kind in ItemKind if kind in named}


def read_neighbours(tx: Transaction, keys: list[str], name: str) -> pd.DataFrame:
    found = tx.value(_CYPHER["neighbours"], items=keys, name=name)
    rows = sorted({(str(_kind(key)), other) for key, other in found})
    return pd.DataFrame(rows, columns=["kind", "name"], dtype="str")


def read_faults(tx: Transaction, keys: list[str]) -> pd.DataFrame:
    return table(about.ITEM_FAULTS, tx.value(_CYPHER["faults"], items=keys))


def read_dispositions(tx: Transaction, keys: list[str]) -> pd.DataFrame:
    rows = [
        made | {"recorded": f"{native(made['recorded']):%Y-%m-%d %H:%M}"}
        for made in tx.value(_CYPHER["dispositions"], items=keys)
    ]
    return table(about.ITEM_DISPOSITIONS, rows)


def read_users(tx: Transaction, keys: list[str]) -> list[dict[str, Any]]:
    """The `runs` that used this equipment, for each `revision` and `hook_up`."""
    return tx.run(_CYPHER["users"], items=keys)


def read_readings(tx: Transaction, wanted: Collection[PinsRead]) -> pd.DataFrame:
    """In the order of their tests. All but a diode's are given from the lesser pin."""
    rows = [
        row
        for read in wanted
        for row in tx.value(_CYPHER["readings"], **read._asdict() | {"pins": list(read.pins)})
    ]
    rows.sort(key=lambda row: row[-2:])
    for row in rows:
        if row[1] and row[2] != DIODE:
            row[:2] = sorted(row[:2])
    readings = pd.DataFrame([row[:-2] for row in rows], columns=list(about.ITEM_READINGS))
    return table(about.ITEM_READINGS, readings)


def read_places(tx: Transaction, airframe: str) -> pd.DataFrame:
    rows = [
        {"fault": fault, "kind": _kind(key), "name": name, "tied": tied}
        for fault, key, name, tied in tx.value(_CYPHER["places"], airframe=airframe)
    ]
    rows.sort(key=lambda row: (list(ItemKind).index(row["kind"]), row["name"]))
    return table(about.PLACES, rows)


def read_entry_places(tx: Transaction, airframe: str) -> pd.DataFrame:
    found = tx.value(_CYPHER["entry_places"], airframe=airframe)
    rows = sorted((event, *map(str, kind_and_name(key))) for event, key in found)
    return table(about.ENTRY_PLACES, pd.DataFrame(rows, columns=list(about.ENTRY_PLACES)))
