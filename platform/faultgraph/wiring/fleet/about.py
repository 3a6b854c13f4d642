"""One wire, part, plug or tester connector: its faults, decisions and readings on all serials."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import items
from faultgraph_cypher.wiring.aircraft import Aircraft, find_aircraft, read_topology
from faultgraph_cypher.wiring.items import PinsRead
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.design.builds import with_hook_up
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.about import About, ItemKind
from faultgraph_schema.wiring.tables import ISOLATION, HookUp, Topology

_NO_FACTS_OF_DESIGN = ["key", "name", "aircraft", "index"]


def about(store: WiringStore, aircraft: str, name: str, kind: str | None = None) -> About:
    """All that is known of the thing with that name. `kind` says which, if several have it."""
    from faultgraph_models.wiring.fleet.capability import capability

    name = name.strip()

    def read(tx: Transaction) -> About:
        found = find_aircraft(tx, aircraft)
        named = items.read_named(tx, aircraft, name)
        meant = next((one for one in named if kind in (None, one)), None)
        if meant is None:
            raise _unknown(tx, found, name, kind, list(named))
        keys = [item["key"] for item in named[meant]]
        readings = items.read_readings(tx, list(_pins_read(tx, found, meant, named[meant])))
        # A scan reads each pin against many others, and few of those pairs come again.
        readings = readings[readings["kind"] != ISOLATION].reset_index(drop=True)
        design = pd.DataFrame(named[meant]).drop(columns=_NO_FACTS_OF_DESIGN, errors="ignore")
        return About(
            aircraft,
            name,
            meant,
            [other for other in named if other != meant],
            design[["revision", *sorted(design.columns.drop("revision"))]],
            items.read_neighbours(tx, keys, name),
            items.read_faults(tx, keys),
            items.read_dispositions(tx, keys),
            readings,
            capability(readings),
        )

    return store.database.read(read)


def fault_places(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """Where each fault of its airframe is, by the names that `about` takes."""
    return store.database.read(lambda tx: items.read_places(tx, run.airframe))


def entry_places(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """The same for its concessions, deferrals, inspections and other work."""
    return store.database.read(lambda tx: items.read_entry_places(tx, run.airframe))


def _unknown(
    tx: Transaction, aircraft: Aircraft, name: str, kind: str | None, has: Sequence[ItemKind]
) -> NotFoundError:
    if has:
        kinds = ", ".join(has)
        return NotFoundError(
            f"{aircraft.name} has no {kind} '{name}'. That name's kind is: {kinds}."
        )
    design = read_topology(tx, aircraft.revision().key)
    columns = design.wires["wire"], design.parts["part"], design.plugs["plug"]
    names = {one.casefold(): one for one in pd.concat([*columns, design.equipment["equipment"]])}
    close = difflib.get_close_matches(name.casefold(), names, 1)
    hint = f" Did you mean {names[close[0]]}?" if close else ""
    return NotFoundError(
        f"{aircraft.name} has no wire, part, plug or tester connector '{name}'.{hint}"
    )


def _pins_read(
    tx: Transaction, aircraft: Aircraft, kind: ItemKind, named: list[dict[str, Any]]
) -> Iterator[PinsRead]:
    name = named[0]["name"]
    if kind == ItemKind.EQUIPMENT:
        for users in items.read_users(tx, [item["key"] for item in named]):
            design = read_topology(tx, users["revision"])
            if users["hook_up"]:
                design = with_hook_up(design, HookUp.from_json(users["hook_up"]))
            pins = design.nodes.loc[design.nodes["equipment"] == name, "node"]
            yield PinsRead(users["revision"], pins.tolist(), runs=users["runs"])
        return
    for number in {item["revision"] for item in named}:
        key = aircraft.revision(number).key
        yield _pins_of(key, read_topology(tx, key), kind, name)


def _pins_of(revision: str, design: Topology, kind: ItemKind, name: str) -> PinsRead:
    """Its own pins or, where no tester reaches those, the pins of their nets."""
    wires, parts, nodes = design.wires, design.parts, design.nodes
    if kind == ItemKind.WIRE:
        own = wires.loc[wires["wire"] == name, "node"]
    elif kind == ItemKind.BUNDLE:
        bundled = design.bundles.loc[design.bundles["bundle"] == name, "wire"]
        own = wires.loc[wires["wire"].isin(bundled), "node"]
    elif kind == ItemKind.PART:
        own = parts.loc[parts["part"] == name, ["node", "other"]].stack().dropna()
    else:
        own = nodes.loc[nodes["plug" if kind == ItemKind.PLUG else "node"] == name, "node"]
    netlist = netlist_of(design)
    is_own = netlist.marked(own.tolist())
    if kind != ItemKind.PART and (reached := is_own & netlist.reachable).any():
        return PinsRead(revision, netlist.pins[reached].tolist())
    on_its_nets = np.isin(netlist.net, netlist.net[is_own]) & netlist.reachable
    return PinsRead(revision, netlist.pins[on_its_nets].tolist(), to_any=False)
