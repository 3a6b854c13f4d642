"""Aircraft, the revisions of their topology, and which revision each airframe is built to."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_rules.wiring.design import neighbours
from faultgraph_schema.errors import ConflictError, NotFoundError, Remedy
from faultgraph_schema.tables import checked
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.listings import AIRCRAFT
from faultgraph_schema.wiring.tables import Topology

_CYPHER = statements_beside(__file__)

# Our column to their header, and a log's word for a revision to its number.
Remembered = Literal["columns", "revisions"]

# A revision never changes, and its key holds a digest of its content.
_last_read: dict[str, Topology] = {}
_MOST_KEPT = 4


@dataclass(frozen=True)
class Revision:
    key: str
    aircraft: str
    number: int
    max_resistance_ohms: float
    min_insulation_ohms: float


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


def stored_revisions(tx: Transaction, aircraft: str) -> list[Revision]:
    """Oldest first, and none for an aircraft that isn't stored."""
    return [Revision(**row) for row in tx.run(_CYPHER["revisions"], key=aircraft_key(aircraft))]


def find_revision(tx: Transaction, aircraft: str, number: int | None = None) -> Revision:
    """That revision, or the latest."""
    revisions = stored_revisions(tx, aircraft)
    if not revisions:
        raise _unknown(tx, aircraft)
    if number is not None and not 1 <= number <= len(revisions):
        raise NotFoundError(f"{aircraft} has no revision {number}; its latest is {len(revisions)}.")
    return revisions[-1 if number is None else number - 1]


def built_to(tx: Transaction, aircraft: str, serial: str | None) -> int | None:
    return tx.value(_CYPHER["built_to"], key=key("airframe", aircraft, serial))


def revision_of_serial(tx: Transaction, aircraft: str, serial: str | None) -> Revision:
    """The revision that a new run of that airframe is read against. It is never guessed."""
    latest, number = find_revision(tx, aircraft), built_to(tx, aircraft, serial)
    if number is None and latest.number > 1:
        airframe = f"serial {serial}" if serial else "the airframe with no serial"
        raise ConflictError(
            f"{aircraft} has revisions 1 to {latest.number}",
            Remedy(f"Say once which {airframe} is built to", "revision"),
        )
    return find_revision(tx, aircraft, number)


def build_to(tx: Transaction, revision: Revision, serial: str | None) -> None:
    airframe = key("airframe", revision.aircraft, serial)
    tx.run(_CYPHER["build_to"], key=airframe, revision=revision.key, serial=serial)


def remembered(tx: Transaction, aircraft: str, what: Remembered) -> dict[str, Any]:
    stored = tx.value(_CYPHER["options"], key=aircraft_key(aircraft))
    return json.loads(stored or "{}").get(what, {})


def remember(tx: Transaction, aircraft: str, what: Remembered, given: Mapping[str, Any]) -> None:
    """Add to what is remembered. An empty value forgets."""
    stored = json.loads(tx.value(_CYPHER["options"], key=aircraft_key(aircraft)) or "{}")
    merged = {name: value for name, value in (stored.get(what, {}) | dict(given)).items() if value}
    options = json.dumps(stored | {what: merged})
    tx.run(_CYPHER["remember"], key=aircraft_key(aircraft), options=options)


def store_topology(tx: Transaction, aircraft: str, topology: Topology) -> tuple[Revision, bool]:
    """Store a revision, unless an equal one is there. Say whether it is new."""
    tx.run(_CYPHER["merge_aircraft"], key=aircraft_key(aircraft), name=aircraft)
    lock_aircraft(tx, aircraft)
    earlier = stored_revisions(tx, aircraft)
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

    def numbered(rows: pd.DataFrame, name: str) -> pd.DataFrame:
        # Sorted, so that a diagnosis doesn't depend on the order of a file's rows.
        return rows.sort_values(name, ignore_index=True).reset_index()

    write("create_equipment", numbered(topology.equipment, "equipment"))
    write("link_equipment", topology.equipment[["equipment", "parent"]].dropna())
    write("create_plugs", numbered(topology.plugs, "plug"))
    write("create_nodes", numbered(topology.nodes, "node"))
    write("hook_up", topology.nodes[["plug", "equipment"]].dropna().drop_duplicates())
    write("create_wires", _gathered(topology.wires, "node"))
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


def read_topology(tx: Transaction, revision: Revision) -> Topology:
    """The revision's tables, each in the order of its rows' `index`."""

    def read(statement: str, columns: tables.Columns) -> pd.DataFrame:
        return tables.table(columns, tx.table(_CYPHER[statement], columns, revision=revision.key))

    topology = _last_read.pop(revision.key, None) or Topology(
        read("read_equipment", tables.EQUIPMENT),
        read("read_plugs", tables.PLUGS),
        read("read_nodes", tables.NODES),
        read("read_wires", tables.WIRES),
        revision.max_resistance_ohms,
        revision.min_insulation_ohms,
        read("read_parts", tables.PARTS),
        tuple(tx.value(_CYPHER["stated_defaults"], revision=revision.key) or ()),
    )
    for oldest in list(_last_read)[: 1 - _MOST_KEPT]:
        _last_read.pop(oldest, None)
    if len(topology.nodes):  # or it was removed meanwhile
        _last_read[revision.key] = topology
    return topology


def delete_aircraft(tx: Transaction, aircraft: str) -> None:
    """Remove the aircraft and its revisions. Its runs are the caller's to remove first."""
    tx.run(_CYPHER["delete"], key=aircraft_key(aircraft))
