"""One serial's share of a design, one run's hook-up, and one reading's operated parts."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.netlist import NO_PIN, netlist_of
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.wiring.parts import OPEN_CONTACT, WHEN_OPERATED
from faultgraph_schema.wiring.tables import BETWEEN_OPERATED, NO_ACCESS, HookUp, Topology

# In place of names, for `as_operated`: every breaker, fuse and contact is open.
ALL_OPEN = "\n"


def has_effectivity(topology: Topology) -> bool:
    return any(rows["effectivity"].notna().any() for rows in (topology.wires, topology.parts))


def for_serial(topology: Topology, serial: str | None) -> Topology:
    """The same nodes, with only the wires and parts that this serial has."""
    if not has_effectivity(topology):
        return topology
    if not re.fullmatch(r"[0-9]{1,18}", (serial or "").strip()):
        given = f"'{serial}' isn't a number" if serial else "no serial is given"
        raise FaultgraphError(
            f"This design's wires differ by serial number, and {given}",
            Remedy("Give the number that its effectivity uses", "serial"),
        )
    texts = pd.concat([topology.wires["effectivity"], topology.parts["effectivity"]]).dropna()
    number = int(serial or 0)
    built = _without(topology, frozenset(t for t in texts.unique() if not covers(t, number)))
    if built.wires.empty:
        raise FaultgraphError(f"No wire of this design is effective for serial {serial}.")
    return built


def covers(effectivity: str, serial: int) -> bool:
    """For a text such as `1-4,9,15+`."""
    for span in effectivity.split(","):
        first, _, last = span.removesuffix("+").partition("-")
        if int(first) <= serial and (span.endswith("+") or serial <= int(last or first)):
            return True
    return False


@lru_cache(maxsize=32)
def _without(topology: Topology, effectivities: frozenset[str]) -> Topology:
    wires, parts = (
        rows[~rows["effectivity"].isin(effectivities)].reset_index(drop=True)
        for rows in (topology.wires, topology.parts)
    )
    # The pins of a part that this serial lacks are still no test points.
    access = topology.nodes["access"].where(netlist_of(topology).reachable, NO_ACCESS)
    return replace(
        topology,
        nodes=topology.nodes.assign(access=access),
        wires=wires,
        parts=parts,
        bundles=topology.bundles[topology.bundles["wire"].isin(wires["wire"])],
        all_options=topology,
    )


@lru_cache(maxsize=32)
def as_operated(topology: Topology, operated: str | None) -> Topology:
    """With those breakers and fuses pulled, and those relays and switches worked."""
    if not operated:
        return topology
    parts = topology.parts
    is_named = parts["part"].isin(operated.split(BETWEEN_OPERATED))
    if operated == ALL_OPEN:
        is_named = parts["kind"] != OPEN_CONTACT
    kinds = parts["kind"].mask(is_named, parts["kind"].replace(WHEN_OPERATED))
    return replace(topology, parts=parts.assign(kind=kinds))


def with_hook_up(topology: Topology, hook_up: HookUp) -> Topology:
    """The same nodes. Those that the hook-up leaves out are on no tester connector."""
    pins = hook_up.pins.set_index("node").reindex(topology.nodes["node"])
    nodes = topology.nodes.assign(**pins.set_axis(topology.nodes.index).to_dict("series"))
    return replace(topology, nodes=nodes, equipment=hook_up.equipment)


def as_tested(topology: Topology, serial: str | None, hook_up: str | None) -> Topology:
    """With that serial's wires, and in the run's own hook-up if it has one, given as JSON."""
    topology = for_serial(topology, serial)
    return _in_hook_up(topology, hook_up) if hook_up else topology


@lru_cache(maxsize=4)
def _in_hook_up(topology: Topology, hook_up: str) -> Topology:
    return with_hook_up(topology, HookUp.from_json(hook_up))


def is_on_its_pins(readings: pd.DataFrame, topology: Topology) -> np.ndarray:
    """The other readings are of spare pins, or of pins that a revision took out."""
    places = netlist_of(topology).places
    near, far = (places(readings[end]) != NO_PIN for end in ("node", "other"))
    return near & (far | readings["other"].isna().to_numpy())


def on_its_pins(readings: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """Without the readings that a run keeps though the design lacks their pins."""
    is_known = is_on_its_pins(readings, topology)
    return readings if is_known.all() else readings[is_known].reset_index(drop=True)
