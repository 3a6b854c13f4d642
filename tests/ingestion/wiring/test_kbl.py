import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_schema.errors import InputError
from tests.ingestion.files import write
from tests.ingestion.wiring.topologies import by_name, nets


def connector(name, extra="", tag="Connector_occurrence", cavities="Cavities"):
    return f"""
        <{tag} id="{name}"><Id>{name}</Id>{extra}<Part>housing</Part>
          <Contact_points id="at_{name}"><Contacted_cavity>in_{name}</Contacted_cavity>
          </Contact_points>
          <Slots><{cavities} id="in_{name}"><Part>cavity</Part></{cavities}></Slots>
        </{tag}>"""


def connection(name, *ends):
    points = [f"<Extremities><Contact_point>at_{end}</Contact_point></Extremities>" for end in ends]
    return f"<Connection><Id>{name}</Id>{''.join(points)}</Connection>"


CONNECTIONS = connection("W1", "X1", "S1") + connection("W2", "S1", "Box") + connection("W3")
KBL = f"""<kbl:KBL_container xmlns:kbl="urn:kbl">
  <Cartesian_point id="point">
    <Coordinates>1500</Coordinates><Coordinates>-20</Coordinates><Coordinates>300</Coordinates>
  </Cartesian_point>
  <Connector_housing id="housing"><Part_number>1J0-972</Part_number>
    <Slots><Cavities id="cavity"><Cavity_number>7</Cavity_number></Cavities></Slots>
  </Connector_housing>
  <Harness>
    {connector("X1", "<Placement><Cartesian_point>point</Cartesian_point></Placement>")}
    {connector("S1", "<Usage>splice</Usage>")}
    {connector("Box", tag="Component_box_occurrence", cavities="Component_cavities")}
    <Fixing_occurrence id="clip"/>
    {CONNECTIONS}
  </Harness>
</kbl:KBL_container>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_connectors_splices_and_boxes(tmp_path, encoding):
    topology, _ = read_topology([write(tmp_path, "h.kbl", KBL, encoding)])
    assert nets(topology) == ["Box-7 S1-1", "S1-1 X1-7"]
    assert by_name(topology.plugs, "type") == {"Box": "1J0-972", "S1": "splice", "X1": "1J0-972"}
    assert topology.plugs.set_index("plug").loc["X1", ["x", "y", "z"]].tolist() == [1.5, -0.02, 0.3]


def test_what_is_skipped_is_counted(tmp_path):
    _, report = read_topology([write(tmp_path, "h.xml", KBL)])
    assert report.total("two-ended connections") == 2
    assert report.total("connections to a component box") == 1
    assert "connections skipped for having no end: 1" in report.warnings()[0]
    assert "fixing (1)" in "\n".join(report.lines())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (KBL.replace(CONNECTIONS, ""), "holds no wiring"),
        ("<VecContent/>", "is a VEC design, not KBL"),
        (KBL[:-30], "isn't valid XML"),
        (KBL.replace(CONNECTIONS, connection("W1", "X1", "X9")), "'at_X9', which is missing"),
        (KBL.replace("1500", "far"), "the position of 'X1'"),
    ],
    ids=["no connections", "another format", "cut short", "a lost end", "a wrong position"],
)
def test_a_broken_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_topology([write(tmp_path, "h.kbl", text)])
