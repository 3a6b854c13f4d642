"""Aircraft, the revisions of their topology, and which revision each airframe is built to."""

import json
import threading
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd
from cachetools import LRUCache

from faultgraph_cypher.keys import key
from faultgraph_cypher.packing import store_packed, unpacked
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_rules.wiring.design import neighbours
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_schema.errors import ConflictError, NotFoundError, Remedy
from faultgraph_schema.tables import checked
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.listings import AIRCRAFT
from faultgraph_schema.wiring.tables import Topology

_CYPHER = statements_beside(__file__)
AS_AIRCRAFT = _CYPHER["as_aircraft"]

# Our column to their header, and a log's word for a revision to its number.
Remembered = Literal["columns", "revisions"]

# A topology's tables, each with the columns that order its rows.
_TABLES = {
    "equipment": (tables.EQUIPMENT, ["equipment"]),
    "plugs": (tables.PLUGS, ["plug"]),
    "nodes": (tables.NODES, ["node"]),
    "wires": (tables.WIRES, ["wire", "node"]),
    "parts": (tables.PARTS, ["part", "node", "other"]),
    "bundles": (tables.BUNDLES, ["wire"]),
    "program": (tables.PROGRAM, list(tables.PROGRAM)),
}
# By revision, up to a number of pins. A revision never changes, and its key holds its digest.
_recent: LRUCache[str, Topology] = LRUCache(500_000, lambda topology: len(topology.nodes) + 1_000)
_in_use = threading.Lock()


@dataclass(frozen=True)
class Revision:
    key: str
    aircraft: str
    number: int
    max_resistance_ohms: float
    min_insulation_ohms: float


@dataclass(frozen=True)
class Aircraft:
    """What holds for all of an aircraft's airframes."""

    name: str
    # Oldest first.
    revisions: Sequence[Revision]
    remembered: Mapping[Remembered, Mapping[str, Any]]
    required: Required
    has_unread_logs: bool

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Aircraft":
        name, kinds = stored["name"], tuple(stored.get("required", ()))
        required = Required(
            kinds,
            json.loads(stored.get("required_volts", "{}")),
            shorts=not stored.get("shorts_waived"),
            stated=stored.get("requirements_stated", bool(kinds)),
        )
        return cls(
            name,
            [Revision(aircraft=name, **revision) for revision in stored["revisions"]],
            {"columns": {}, "revisions": {}} | json.loads(stored.get("read_options", "{}")),
            required,
            stored["has_unread_logs"],
        )

    def revision(self, number: int | None = None) -> Revision:
        """That revision, or the latest."""
        latest = len(self.revisions)
        if number is not None and not 1 <= number <= latest:
            raise NotFoundError(f"{self.name} has no revision {number}; its latest is {latest}.")
        return self.revisions[(number or latest) - 1]


def aircraft_key(aircraft: str) -> str:
    return key("aircraft", aircraft)


def list_aircraft(tx: Transaction) -> pd.DataFrame:
    return checked(AIRCRAFT, tx.frame(_CYPHER["list_aircraft"]))


def lock_aircraft(tx: Transaction, aircraft: str) -> None:
    """Every write to an aircraft starts with this, so that its writers take turns."""
    if not tx.lock(aircraft_key(aircraft)):
        raise _unknown(tx, aircraft)


def _unknown(tx: Transaction, aircraft: str) -> NotFoundError:
    stored = ", ".join(list_aircraft(tx)["aircraft"]) or "none"
    return NotFoundError(
        f"There is no aircraft '{aircraft}' (stored: {stored}). "
        "Load its topology with `faultgraph wiring load`."
    )


def get_aircraft(tx: Transaction, aircraft: str) -> Aircraft | None:
    stored = tx.value(f"{_CYPHER['aircraft']}\n{AS_AIRCRAFT}", key=aircraft_key(aircraft))
    return Aircraft.from_stored(stored) if stored else None


def find_aircraft(tx: Transaction, aircraft: str) -> Aircraft:
    if found := get_aircraft(tx, aircraft):
        return found
    raise _unknown(tx, aircraft)


def find_revision(tx: Transaction, aircraft: str, number: int | None = None) -> Revision:
    """That revision, or the latest."""
    return find_aircraft(tx, aircraft).revision(number)


def store_required(tx: Transaction, aircraft: str, required: Required) -> None:
    properties = {
        "required": list(required.kinds),
        "required_volts": json.dumps(dict(required.volts)),
        "shorts_waived": not required.shorts,
        "requirements_stated": required.stated,
    }
    tx.run(_CYPHER["require"], key=aircraft_key(aircraft), properties=properties)


def built_to(tx: Transaction, aircraft: str, serial: str | None) -> int | None:
    return tx.value(_CYPHER["built_to"], key=key("airframe", aircraft, serial))


def revision_of_serial(tx: Transaction, aircraft: Aircraft, serial: str | None) -> Revision:
    """The revision that a new run of that airframe is read against. It is never guessed."""
    latest = aircraft.revision()
    if latest.number == 1:
        return latest
    if number := built_to(tx, aircraft.name, serial):
        return aircraft.revision(number)
    airframe = f"serial {serial}" if serial else "the airframe with no serial"
    raise ConflictError(
        f"{aircraft.name} has revisions 1 to {latest.number}",
        Remedy(f"Say once which {airframe} is built to", "revision"),
    )


def remember(tx: Transaction, aircraft: str, what: Remembered, given: Mapping[str, Any]) -> None:
    """Add to what is remembered. An empty value forgets."""
    stored = find_aircraft(tx, aircraft).remembered
    merged = {name: value for name, value in {**stored[what], **given}.items() if value}
    options = json.dumps({**stored, what: merged})
    tx.run(_CYPHER["remember"], key=aircraft_key(aircraft), options=options)


def store_topology(tx: Transaction, aircraft: str, topology: Topology) -> tuple[Revision, bool]:
    """Store a revision, unless an equal one is there. Say whether it is new."""
    tx.run(_CYPHER["merge_aircraft"], key=aircraft_key(aircraft), name=aircraft)
    lock_aircraft(tx, aircraft)
    earlier = find_aircraft(tx, aircraft).revisions
    revision_key = key("revision", aircraft, topology.digest()[:16])
    for revision in earlier:
        if revision.key == revision_key:
            return revision, False

    limits = topology.max_resistance_ohms, topology.min_insulation_ohms
    revision = Revision(revision_key, aircraft, len(earlier) + 1, *limits)
    properties = vars(revision) | {
        "testable_nodes": len(neighbours.testable_nodes(topology)),
        "stated_defaults": list(topology.stated_defaults),
    }
    tx.run(_CYPHER["create_revision"], aircraft=aircraft_key(aircraft), revision=properties)

    def write(statement: str, rows: pd.DataFrame) -> None:
        tx.write_rows(_CYPHER[statement], rows, revision=revision.key)

    # Sorted, so that a diagnosis doesn't depend on the order of a file's rows.
    ordered = {
        name: getattr(topology, name).sort_values(order, kind="stable", ignore_index=True)
        for name, (_, order) in _TABLES.items()
    }
    store_packed(tx, revision.key, **ordered)
    write("create_equipment", ordered["equipment"].reset_index())
    write("link_equipment", topology.equipment[["equipment", "parent"]].dropna())
    write("create_plugs", ordered["plugs"].reset_index())
    write("create_nodes", ordered["nodes"].reset_index())
    write("hook_up", topology.nodes[["plug", "equipment"]].dropna().drop_duplicates())
    write("create_wires", _gathered(topology.wires, "node"))
    routes = ordered["bundles"]
    write("create_bundles", routes[["bundle"]].drop_duplicates())
    write("link_bundles", routes.assign(index=routes.groupby("wire").cumcount()))
    parts = topology.parts.drop(columns=["node", "other"])
    pins = topology.parts[["node", "other"]].to_numpy(dtype=object, na_value=None).tolist()
    parts = _gathered(parts.assign(pins=pins), "pins")
    # A relay's coil and its contacts are several parts of one name.
    later = parts.groupby("part").cumcount().map(lambda number: f"/{number}" if number else "")
    write("create_parts", parts.assign(key=parts["part"] + later.astype("str")))
    write("link_far_ends", neighbours.far_ends(topology))
    write("link_adjacent", neighbours.adjacent_pins(topology))
    write("link_look_alikes", neighbours.look_alike_plugs(topology))
    return revision, True


def _gathered(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    """Rows that differ only in that column become one, with a list there."""
    facts = rows.columns.drop(column).tolist()
    return rows.groupby(facts, dropna=False)[column].agg(list).reset_index()


def read_topology(tx: Transaction, revision_key: str) -> Topology:
    """The revision's tables, each in the order of its rows' `index`."""
    return read_topologies(tx, [revision_key])[revision_key]


def read_topologies(tx: Transaction, revision_keys: Collection[str]) -> dict[str, Topology]:
    """By their keys, in one statement, or in none if all have been read before."""
    found = {key: topology for key in revision_keys if (topology := topology_at_hand(key))}
    missing = [key for key in revision_keys if key not in found]
    for row in tx.run(_CYPHER["read_packed"], revisions=missing) if missing else ():
        revision, packed = row["revision"], row["tables"]
        found[revision["key"]] = topology = Topology(
            **{
                name: tables.table(columns, unpacked(packed[name]) if name in packed else None)
                for name, (columns, _) in _TABLES.items()
            },
            max_resistance_ohms=revision["max_resistance_ohms"],
            min_insulation_ohms=revision["min_insulation_ohms"],
            stated_defaults=tuple(revision.get("stated_defaults", ())),
        )
        with _in_use, suppress(ValueError):  # too large to keep
            _recent[revision["key"]] = topology
    if len(found) < len(set(revision_keys)):
        raise NotFoundError("The aircraft was removed meanwhile.")
    return found


def topology_at_hand(revision_key: str) -> Topology | None:
    """If this process has read it lately."""
    with _in_use:
        return _recent.get(revision_key)


def delete_aircraft(tx: Transaction, aircraft: str) -> None:
    """Remove the aircraft and its revisions. Its runs are the caller's to remove first."""
    tx.run(_CYPHER["delete"], key=aircraft_key(aircraft))
