from faultgraph_rules.wiring.design import neighbours
from faultgraph_schema.wiring import tables


def topology(plugs, pins, wires=()):
    nodes = [{"node": f"{plug}.{pin}", "plug": plug, "pin": pin} for plug, pin in pins]
    return tables.Topology(
        tables.table(tables.EQUIPMENT),
        tables.table(tables.PLUGS, plugs),
        tables.table(tables.NODES, nodes),
        tables.table(tables.WIRES, [{"wire": w, "node": n} for w, *ends in wires for n in ends]),
    )


def pairs(table):
    return set(zip(table["first"], table["second"], strict=True))


def test_pins_are_adjacent_by_number_or_letter_and_case_matters():
    pins = [("J", pin) for pin in ("9", "10", "12", "H", "J", "L", "a")]
    found = pairs(neighbours.adjacent_pins(topology([{"plug": "J"}], pins)))
    assert found == {("J.9", "J.10"), ("J.H", "J.J")}


def test_plugs_look_alike_when_of_one_type_and_within_reach():
    places = {"A": ("t", 0), "B": ("t", 0.3), "C": ("other", 0.1), "D": ("t", 5)}
    plugs = [{"plug": name, "type": kind, "x": x, "y": 0} for name, (kind, x) in places.items()]
    alike = neighbours.look_alike_plugs(topology(plugs, [(name, "1") for name in places]))
    assert alike.to_numpy().tolist() == [["A", "B", 0.3]]


def test_far_ends_are_found_through_a_splice():
    plugs = [{"plug": name} for name in "ABC"] + [{"plug": "S", "type": "splice"}]
    wires = [(f"w{plug}", f"{plug}.1", "S.1") for plug in "ABC"]
    found = pairs(neighbours.far_ends(topology(plugs, [(name, "1") for name in "ABCS"], wires)))
    assert found == {("A.1", "B.1"), ("A.1", "C.1"), ("B.1", "C.1")}
