"""One harness, written in each form of design that is read, gives one topology."""

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_rules.wiring.design.netlist import nets
from tests.ingestion.files import write, write_workbook
from tests.ingestion.wiring.topologies import kbl_of

# Two plain wires, and three that meet in a splice.
WIRES = [
    ("W1", "J1-1", "P1-1"),
    ("W2", "J1-2", "P1-3"),
    ("W3", "J1-3", "SP1"),
    ("W4", "SP1", "P1-2"),
    ("W5", "SP1", "P2-1"),
]
NETS = {"A": ["J1-1", "P1-1"], "B": ["J1-2", "P1-3"], "C": ["J1-3", "P1-2", "P2-1"]}
PAIRS = [(pins[0], other) for pins in NETS.values() for other in pins[1:]]
PINS = [(net, *pin.split("-")) for net, pins in NETS.items() for pin in pins]


def rows(header, cells):
    return "\n".join([header, *(",".join(row) for row in cells)]) + "\n"


def apart(end):
    return end.partition("-")[::2]


def wireviz():
    sets = "".join(
        f"  - [{{{plug}: [{pin or 1}]}}, {{{wire}: [1]}}, {{{far}: [{its or 1}]}}]\n"
        for wire, *ends in WIRES
        for (plug, pin), (far, its) in [map(apart, ends)]
    )
    cables = "".join(
        f"  {wire}: {{wirecount: 1, gauge: 0.5 mm2, length: 2}}\n" for wire, *_ in WIRES
    )
    plugs = "  J1: {pincount: 3}\n  P1: {pincount: 3}\n  P2: {pincount: 1}\n"
    splice = "  SP1: {style: simple, type: splice}\n"
    return f"connectors:\n{plugs}{splice}cables:\n{cables}connections:\n{sets}"


SIZED = [(*wire, "0.5", "2000") for wire in WIRES]
# These say which wires make each net.
OF_WIRES = {
    "wire list.csv": rows("Wire,From,To,CSA (mm2),Length (mm)", SIZED),
    "turned round.csv": rows("Wire,To,From,CSA (mm2),Length (mm)", SIZED[::-1]),
    "plug and pin.csv": rows(
        "Wire,From Connector,From Pin,To Connector,To Pin,Gauge,Length",
        [(wire, *apart(one), *apart(two), "0.5 mm2", "2 m") for wire, one, two in WIRES],
    ),
    "an end a row.csv": rows(
        "Wire,From,To,CSA (mm2),Length (m)",
        [(w, *ends, "0.5", "2") for w, one, two in WIRES for ends in ((one, ""), ("", two))],
    ),
    "drawing.yml": wireviz(),
    "export.kbl": kbl_of(WIRES),
}
# These say only which pins are joined.
OF_NETS = {
    "net list.csv": rows("Net,Connector,Pin", PINS),
    "row per net.csv": rows("Net,Pins", [(net, " ".join(pins)) for net, pins in NETS.items()]),
    "nodes.csv": rows("node,wire,plug,pin", [(f"{pin[1]}-{pin[2]}", *pin) for pin in PINS]),
    "program.csv": rows(
        "From,To,Test",
        [*((*pair, "continuity") for pair in PAIRS), ("J1-1", "J1-2", "isolation")],
    ),
    "log.csv": rows("From,To,Value,Unit,Result", [(*p, "0.1", "ohm", "PASS") for p in PAIRS]),
}


def read(tmp_path, name):
    return read_topology([write(tmp_path, name, (OF_WIRES | OF_NETS)[name])])[0]


@pytest.mark.parametrize("name", OF_WIRES | OF_NETS)
def test_every_form_joins_the_same_pins(tmp_path, name):
    net = nets(read(tmp_path, name))
    assert sorted(map(sorted, net.groupby(net).groups.values())) == list(NETS.values())


@pytest.mark.parametrize("name", OF_WIRES)
def test_every_form_with_wires_gives_the_same_tables(tmp_path, name):
    found, expected = read(tmp_path, name), read(tmp_path, "wire list.csv")
    assert found.nodes.equals(expected.nodes)
    assert found.plugs.equals(expected.plugs)
    # WireViz names a wire by its cable and its core.
    wires = found.wires.assign(wire=found.wires["wire"].str.removesuffix(":1"))
    assert wires.equals(expected.wires)
    assert set(wires["gauge"]) == {"0.5 mm²"}
    assert set(wires["length_metres"]) == {2}


def test_a_workbook_is_its_csv(tmp_path):
    cells = [line.split(",") for line in OF_WIRES["wire list.csv"].splitlines()]
    book = write_workbook(tmp_path / "wires.xlsx", {"Wires": cells})
    assert read_topology([book])[0].digest() == read(tmp_path, "wire list.csv").digest()
