"""An aircraft's design, from users' files into the graph, and what each revision changes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring.aircraft import Aircraft, Revision
from faultgraph_ingestion.wiring.cells.values import parse_limit
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import ReadReport
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.listings import CHANGES
from faultgraph_schema.wiring.tables import (
    CONTINUITY,
    INSULATION,
    MAX_RESISTANCE_OHMS,
    MIN_INSULATION_OHMS,
    Topology,
)

Paths = str | Path | Sequence[str | Path]
# Whether to "read" or "skip" the rows that a workbook hides or strikes out.
Rows = str | None


@dataclass(frozen=True, eq=False)
class Loaded:
    topology: Topology
    report: ReadReport
    # None in a dry run.
    revision: int | None
    new: bool
    # Against the revision that was the latest.
    changes: pd.DataFrame


def load(
    store: WiringStore,
    aircraft: str,
    paths: Paths,
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    max_resistance: str | None = None,
    min_insulation: str | None = None,
    configurations: Sequence[str] = (),
    hidden_rows: Rows = None,
    struck_rows: Rows = None,
    dry_run: bool = False,
) -> Loaded:
    """Store a topology as the aircraft's next revision, unless it is stored already.

    The limits are texts such as "1.5 ohm". One that isn't given stays as it was. Each of
    `configurations` names what a KBL file is built as, maybe with its serials: "LHD=1-9".
    """
    if not aircraft.strip():
        raise FaultgraphError("The aircraft needs a name.")
    options = ReadOptions(columns or {}, filled(units), False, hidden_rows, struck_rows)
    before = None
    if not store.is_new():
        known = store.database.read(lambda tx: aircraft_store.get_aircraft(tx, aircraft))
        options = read_options(known, options)
        before = store.topology_of(known.revision()) if known else None
    topology, report = read_topology(
        as_paths(paths), options, configurations=configurations, before=before
    )
    topology = _with_aircraft_limits(topology, before or topology, max_resistance, min_insulation)
    changes = topology_changes(before, topology) if before else table(CHANGES)
    if dry_run:
        return Loaded(topology, report, None, False, changes)

    def write(tx: Transaction) -> tuple[Revision, bool]:
        stored = aircraft_store.store_topology(tx, aircraft, topology)
        aircraft_store.remember(tx, aircraft, "columns", columns or {})
        return stored

    revision, new = store.database.write(write)
    return Loaded(topology, report, revision.number, new, changes)


def _with_aircraft_limits(
    topology: Topology, before: Topology, resistance: str | None, insulation: str | None
) -> Topology:
    most = parse_limit(resistance, "ohm") if resistance else before.stated_limit(CONTINUITY)
    least = parse_limit(insulation, "Mohm") if insulation else before.stated_limit(INSULATION)
    limits = {CONTINUITY: (most, MAX_RESISTANCE_OHMS), INSULATION: (least, MIN_INSULATION_OHMS)}
    most, least = (usual if math.isnan(given) else given for given, usual in limits.values())
    return replace(
        topology,
        max_resistance_ohms=most,
        min_insulation_ohms=least,
        stated_defaults=tuple(kind for kind, (given, usual) in limits.items() if given == usual),
    )


def read_options(aircraft: Aircraft | None, given: ReadOptions) -> ReadOptions:
    """Only a column's header is remembered. A unit holds for the files that it is given with."""
    known = dict(aircraft.remembered["columns"]) if aircraft else {}
    columns = {ours: theirs for ours, theirs in (known | dict(given.columns)).items() if theirs}
    return replace(given, columns=columns, remembered=frozenset(known) - set(given.columns))


def filled(given: Mapping[str, str] | None) -> dict[str, str]:
    return {name: text for name, text in (given or {}).items() if text}


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | Path) else [Path(path) for path in paths]


def topology_changes(before: Topology, after: Topology) -> pd.DataFrame:
    old, new = _tables(before), _tables(after)
    rows = [row for part in old for row in _differences(part, old[part], new[part])]
    return table(CHANGES, pd.DataFrame(rows, columns=list(CHANGES)))


def _tables(topology: Topology) -> dict[str, pd.DataFrame]:
    ends = topology.wires.sort_values("node").groupby("wire")["node"].agg(", ".join)
    limits = {
        "continuity": topology.max_resistance_ohms,
        "insulation": topology.min_insulation_ohms,
    }
    return {
        "equipment": topology.equipment.set_index("equipment"),
        "plug": topology.plugs.set_index("plug"),
        "node": topology.nodes.set_index("node"),
        "wire": topology.wires.drop(columns="node").groupby("wire").first().assign(ends=ends),
        "part": _listed(topology.parts),
        "limit": pd.Series(limits).to_frame("ohms"),
    }


def _listed(parts: pd.DataFrame) -> pd.DataFrame:
    """A row for each name, with all the values that its rows have."""
    texts = parts.astype(object).fillna("blank").astype(str)
    return texts.groupby("part").agg(lambda values: ", ".join(sorted(set(values))))


def _differences(part: str, old: pd.DataFrame, new: pd.DataFrame) -> list[tuple[str, ...]]:
    rows = [(part, name, "added", "") for name in new.index.difference(old.index)]
    rows += [(part, name, "removed", "") for name in old.index.difference(new.index)]
    kept = old.index.intersection(new.index).sort_values()
    old, new = (side.loc[kept].astype(object).fillna("blank") for side in (old, new))
    differs = old != new
    for name in kept[differs.any(axis=1)]:
        columns = old.columns[differs.loc[name]]
        detail = "; ".join(f"{c}: {old.at[name, c]} to {new.at[name, c]}" for c in columns)
        rows.append((part, name, "changed", detail))
    return list(rows)
