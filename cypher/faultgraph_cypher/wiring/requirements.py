"""What is asked of an airframe: its serial's design, and the tests that its aircraft requires."""

import json
from contextlib import suppress
from functools import lru_cache

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.aircraft import aircraft_key, find_revision, read_topology
from faultgraph_rules.wiring.design.builds import for_serial, with_hook_up
from faultgraph_rules.wiring.design.netlist import Netlist, netlist_of
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring.tables import HookUp, Topology

_CYPHER = statements_beside(__file__)


@lru_cache(maxsize=4)
def _hooked_up(topology: Topology, hook_up: str) -> Topology:
    return with_hook_up(topology, HookUp.from_json(hook_up))


def as_tested(topology: Topology, serial: str | None, hook_up: str | None) -> Topology:
    """With that serial's wires, and in the run's own hook-up if it has one."""
    topology = for_serial(topology, serial)
    return _hooked_up(topology, hook_up) if hook_up else topology


def read_design(
    tx: Transaction,
    aircraft: str,
    number: int | None,
    serial: str | None,
    *,
    any_serial: bool = False,
) -> tuple[int, Netlist]:
    """Of that revision or the latest. With `any_serial`, one that has no design gets all wires."""
    revision = find_revision(tx, aircraft, number)
    topology = read_topology(tx, revision)
    with suppress(*[FaultgraphError] * any_serial):
        topology = for_serial(topology, serial)
    return revision.number, netlist_of(topology)


def read_required(tx: Transaction, aircraft: str) -> Required:
    kinds, volts = tx.value(_CYPHER["required"], key=aircraft_key(aircraft))
    return Required(tuple(kinds), json.loads(volts))


def store_required(tx: Transaction, aircraft: str, required: Required) -> None:
    volts = json.dumps(dict(required.volts))
    tx.run(_CYPHER["require"], key=aircraft_key(aircraft), kinds=list(required.kinds), volts=volts)
