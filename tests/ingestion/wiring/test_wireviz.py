import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_schema.errors import InputError
from tests.ingestion.files import write
from tests.ingestion.wiring.topologies import by_name, nets

PARTS = """\
connectors:
  X1: &relay {type: Relay, pins: [NO, "NC", 010], pinlabels: [A, B, GND]}
  A9-J1.1: {<<: *relay, type: D-Sub}
  S: {style: simple, type: Splice}
cables:
  W1: {colors: [RD, BK, BU], shield: true}
connections:
"""


def read(folder, *connection_sets):
    lines = "".join(f"  - [{entries}]\n" for entries in connection_sets)
    return read_topology([write(folder, "harness.yml", PARTS + lines)])


def test_pins_by_name_label_colour_and_range(tmp_path):
    topology, report = read(
        tmp_path,
        "X1: [NO, B], W1: [2-1], A9-J1.1: [010, NO]",
        "X1: GND, W1: BU, A9-J1.1: NC",
        "X1: 010, W1: s",
    )
    assert nets(topology) == [
        "A9-J1.1-010 X1-NO",
        "A9-J1.1-NC X1-010",
        "A9-J1.1-NO X1-NC",
        "X1-010",
    ]
    assert (report.total("two-ended connections"), report.total("one-ended connections")) == (3, 1)


def test_templates_make_parts_and_splices(tmp_path):
    topology, _ = read(tmp_path, "X1.K1: NO, W1: 1, S., W1.W2: 1, X1: NO")
    assert nets(topology) == ["K1-NO S#1-1", "S#1-1 X1-NO"]
    assert by_name(topology.plugs, "type")["S#1"] == "splice"
    assert "S" not in set(topology.plugs["plug"])


def test_a_colour_code_names_wires(tmp_path):
    text = PARTS.replace("colors: [RD, BK, BU]", "color_code: DIN, wirecount: 2")
    path = write(tmp_path, "harness.yml", text + "  - [X1: NO, W1: WH, X1: NC]\n")
    assert set(read_topology([path])[0].wires["wire"]) == {"W1:1"}


def test_mated_pins_are_joined(tmp_path):
    topology, _ = read(tmp_path, "X1: NO, -->, A9-J1.1: NC")
    assert nets(topology) == ["A9-J1.1-NC X1-NO"]


def test_names_are_local_to_a_file(tmp_path):
    for name in ("wing.yaml", "tail.yaml"):
        write(tmp_path, name, PARTS + "  - [X1: NO, W1: 1, X1: NC]\n")
    topology, _ = read_topology([tmp_path])
    assert nets(topology) == ["tail/X1-NC tail/X1-NO", "wing/X1-NC wing/X1-NO"]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("X1: 7, W1: 1", "'X1' has no pin '7'"),
        ("X9: 1, W1: 1", "'X9' is neither"),
        ("X1: [NO, NC], W1: 1", "have 1 and 2 pins"),
        ("X1: NO, X1: NC", "must alternate"),
    ],
)
def test_a_wrong_connection_is_refused_with_its_line(tmp_path, entries, message):
    with pytest.raises(InputError, match=f"harness.yml, row 8: .*{message}"):
        read(tmp_path, entries)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no wiring"),
        (PARTS, "holds no wiring"),
        ("connectors:\n  X1: {}\n  X1: {}\n", "row 3: 'X1' is given twice"),
        ("connectors:\n\tX1: {}\n", "row 2: .*the line has a tab"),
    ],
)
def test_a_file_that_is_no_harness_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_topology([write(tmp_path, "harness.yml", text)])
