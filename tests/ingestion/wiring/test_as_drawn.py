"""Bundles, materials, options and loose ends, as designs give them."""

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.designs.wire_facts import bundles, material
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.design.builds import for_serial
from faultgraph_schema.errors import InputError
from tests.ingestion.files import CASES, write
from tests.ingestion.wiring.topologies import by_name, kbl_of, nets

FILES = CASES / "files"


def routes(topology):
    return topology.bundles.groupby("wire")["bundle"].agg(list).to_dict()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        *((text, ("B2", "B1")) for text in ("B2; B1", "B2,B1", "B2 -> B1", "B2/B1", "B2 B1")),
        ("Main trunk 1 > Left wing", ("Main trunk 1", "Left wing")),
        ("n/a", ()),
    ],
)
def test_a_cell_lists_bundles_in_their_order(text, names):
    assert bundles(text) == names


def test_a_wire_lists_bundles_are_part_of_the_design(tmp_path):
    def read(first):
        text = f"Wire,From,To,Bundle,Effectivity\nW2,J1-2,P1-2,,\nW1,J1-1,P1-1,{first},5+\n"
        return read_topology([write(tmp_path, "wires.csv", text)])[0]

    assert routes(read("B2;B1")) == {"W1": ["B2", "B1"]}
    assert routes(for_serial(read("B2;B1"), "4")) == {}
    assert len({read(text).digest() for text in ("B2;B1", "B1;B2", "")}) == 3


def test_kbl_segments_are_put_in_their_order_along_the_wire(tmp_path):
    segments = "".join(
        f'<Segment id="s{n}"><Id>B{n}</Id><End_node>n{n}</End_node>'
        f"<Start_node>n{n + 1}</Start_node></Segment>"
        for n in range(3)
    )
    routing = "<Routing><Routed_wire>c_W1</Routed_wire><Segments>s0 s2 s1</Segments></Routing>"
    text = kbl_of([("W1", "J1-1", "P1-1"), ("W2", "J1-2", "P1-2")], segments + routing)
    assert routes(read_topology([write(tmp_path, "h.kbl", text)])[0]) == {"W1": ["B0", "B1", "B2"]}
    both = read_topology([write(tmp_path, f"{name}.kbl", text) for name in "ab"])[0]
    assert routes(both)["b/W1"] == ["b/B0", "b/B1", "b/B2"]


def test_a_module_that_is_named_for_some_serials_is_only_theirs():
    topology, _ = read_topology([FILES / "options.kbl"], configurations=["LHD=1-9", "RHD,TOW=10+"])
    assert set(for_serial(topology, "5").wires["wire"]) == {"LHD", "ROOF"}
    assert set(for_serial(topology, "10").wires["wire"]) == {"RHD", "TOW", "ROOF"}
    assert topology.wires["length_metres"].tolist() == [30] * 8
    assert set(by_name(topology.wires, "material").values()) == {"aluminium"}


def test_a_lone_configuration_of_modules_that_exclude_each_other_is_no_choice(tmp_path):
    whole = "<Harness_configuration><Part_number>ALL</Part_number><Modules>m1 m2 m3 m4</Modules>"
    text = (FILES / "options.kbl").read_text()
    text = text.replace("</Harness>", f"{whole}</Harness_configuration></Harness>")
    with pytest.raises(InputError, match="exclude each other: LHD or RHD"):
        read_topology([write(tmp_path, "h.kbl", text)])


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("Alumel", "Alumel"),
        ("Aluminum", "aluminium"),
        ("nickel-clad copper", "copper"),
        ("Cu, Ni plated", "copper"),
        ("Copper-clad aluminum", "copper-clad aluminium"),
        ("copper-clad steel", "copper-clad steel"),
        ("Copper-nickel", "Copper-nickel"),
        ("PVC", None),
    ],
)
def test_a_material_is_known_only_by_its_own_name(text, read):
    assert material(text) == read


@pytest.mark.parametrize("columns", [{}, {"from": "J1-1", "to": "P1-1"}])
def test_a_wire_list_with_no_header_keeps_its_first_wire(columns):
    topology, _ = read_topology([FILES / "headerless-wires.csv"], ReadOptions(columns))
    assert nets(topology) == ["J1-1 P1-1", "J1-2 P1-2", "J1-3 P1-3"]


def test_so_does_one_whose_columns_are_named_by_their_first_cells(tmp_path):
    path = write(tmp_path, "list.csv", "W1,J1,1,P1,2\nW2,J1,2,P1,3\n")
    columns = {"wire": "W1", "from_plug": "J1", "from_pin": "1", "to_plug": "P1", "to_pin": "2"}
    assert nets(read_topology([path], ReadOptions(columns))[0]) == ["J1-1 P1-2", "J1-2 P1-3"]


@pytest.mark.parametrize("parts", [[], ["loose-ends-parts.csv"]])
def test_loose_ends_in_words_are_not_joined(parts):
    topology, _ = read_topology([FILES / name for name in ("loose-ends-in-words.csv", *parts)])
    assert nets(topology) == ["J1-1", "J1-2", "J1-3 P1-3"]


def test_an_unknown_word_for_them_is_asked_about(tmp_path):
    wires = write(tmp_path, "wires.csv", "From,To\nJ1-1,LIBRE\nJ1-2,LIBRE\nJ1-3,P1-3\n")
    with pytest.raises(InputError, match="LIBRE,loose end"):
        read_topology([wires, write(tmp_path, "parts.csv", "Part,Kind\nLIBRE,unreachable\n")])
    parts = write(tmp_path, "parts.csv", "Part,Kind\nLIBRE,loose end\n")
    assert nets(read_topology([wires, parts])[0]) == ["J1-1", "J1-2", "J1-3 P1-3"]
