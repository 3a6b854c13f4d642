from dataclasses import replace

import pytest

from faultgraph_ingestion.wiring.designs.hookup import read_hook_up
from faultgraph_rules.wiring.design.builds import for_serial, with_hook_up
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring.tables import HookUp
from tests.designs import CASES, case, with_parts


def changed(before, after):
    netlist = netlist_of(before)
    return netlist.pins[netlist.differs_from(netlist_of(after)) & netlist.reachable].tolist()


@pytest.mark.parametrize(("serial", "wires"), [("0005", "W1 W3"), ("10", "W1 W2"), ("21", "W1")])
def test_a_serial_has_its_own_wires(serial, wires):
    topology = case("line/option-wires.csv")
    built = for_serial(topology, serial)
    assert built.wires["wire"].unique().tolist() == wires.split()
    assert built.nodes["node"].equals(topology.nodes["node"])


def test_effectivity_needs_a_serial_that_is_a_number():
    for serial in (None, "A7"):
        with pytest.raises(FaultgraphError, match="differ by serial"):
            for_serial(case("line/option-wires.csv"), serial)
    plain = with_parts()
    assert for_serial(plain, None) is plain


def test_a_signature_changes_with_its_own_net_alone():
    first = case("proof/eco-rev1.csv")
    assert changed(first, case("proof/eco-rev2.csv")) == ["P1-1", "P1-2", "P2-1", "P2-2"]
    assert len(changed(first, replace(first, max_resistance_ohms=1.0))) == 6
    before = with_parts()
    parts = before.parts.assign(value=before.parts["value"].replace(280, 140))
    assert changed(before, replace(before, parts=parts)) == ["P1-7", "P2-7"]


def test_another_hook_up_moves_the_connectors_and_changes_no_net():
    nose = case("proof/zone-wires.csv", "proof/zone-hookup-nose.csv")
    hook_up = read_hook_up(CASES / "line/zone-hookup-tail.csv", nose)
    tail = with_hook_up(nose, HookUp.from_json(hook_up.to_json()))
    served = tail.nodes.dropna(subset="equipment").groupby("equipment")["plug"].unique()
    assert served.map(list).to_dict() == {"ZIF1": ["T1"], "ZIF2": ["T2"]}
    assert tail.digest() == case("proof/zone-wires.csv", "line/zone-hookup-tail.csv").digest()
    assert changed(nose, tail) == []
