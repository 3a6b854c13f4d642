"""Files that are damaged, past a limit, or made to expand without end."""

import gzip
import zipfile

import pytest
import xlsxwriter

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError
from tests.ingestion.files import write, write_workbook

WIRES = "From,To,Gauge\n" + "".join(f"J1-{pin},J2-{pin},22\n" for pin in range(1, 21))
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


def refusal(path):
    with pytest.raises(InputError) as error:
        read_topology([path])
    assert error.value.file == str(path)
    return error.value.problem


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "h.kbl",
            f'<!DOCTYPE a [<!ENTITY e0 "x">{ENTITIES}]><KBL_container>&e9;</KBL_container>',
            "XML entities",
        ),
        ("h.kbl", "<KBL_container>" * 1000, "nested deeper than the limit of 50"),
        ("h.yaml", "a0: &a0 [x, x]\n" + ALIASES, "aliases expand past the limit"),
        ("h.yaml", "a: &a [*a]", "aliases expand past the limit"),
        ("h.yaml", "[" * 60 + "]" * 60, "nested deeper than the limit of 50"),
        ("h.yaml", "connectors: {X: {pins: [1-99999999]}}\nconnections: [[X]]", "ranges expand"),
        ("w.csv", "a," * 6000 + "\n", "limit of 5,000 columns"),
        ("w.csv", WIRES + "x" * 200_000 + ",y,z\n", "a cell is longer than"),
    ],
    ids=["entities", "XML depth", "aliases", "endless", "YAML depth", "range", "columns", "cell"],
)
def test_text_past_a_limit_is_refused(tmp_path, name, text, message):
    assert message in refusal(write(tmp_path, name, text))


@pytest.mark.parametrize(
    ("limit", "name", "text"),
    [
        ("MAX_TABLE_BYTES", "w.csv", WIRES),
        ("MAX_ROWS", "w.csv", WIRES),
        ("MAX_CELLS", "w.csv", WIRES),
        ("MAX_XML_BYTES", "h.kbl", "<KBL_container/>"),
        ("MAX_XML_ELEMENTS", "h.kbl", f"<a>{'<b/>' * 20}</a>"),
        ("MAX_YAML_BYTES", "h.yaml", "connections: []"),
    ],
    ids=lambda value: value[:16],
)
def test_each_size_limit_binds(tmp_path, monkeypatch, limit, name, text):
    monkeypatch.setattr(limits, limit, 10)
    assert "than the limit of" in refusal(write(tmp_path, name, text))


def test_a_gzip_bomb_is_refused(tmp_path):
    path = tmp_path / "w.csv.gz"
    path.write_bytes(gzip.compress(b"0" * limits.MEGABYTE) * 50)
    assert "unpacks to more than 20 MB" in refusal(path)


def test_a_zip_bomb_is_refused(tmp_path):
    path = write_workbook(tmp_path / "w.xlsx", {"S": [["From", "To"]]})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", b" " * 30 * limits.MEGABYTE)
    assert "unpacks to more than 20 MB" in refusal(path)


def test_a_long_text_shared_by_many_cells_is_refused(tmp_path):
    path = write_workbook(tmp_path / "w.xlsx", {"S": [["x" * 30_000]] * 1000})
    assert "unpacks to more than 20 MB" in refusal(path)


def test_a_stray_cell_in_a_far_corner_is_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "w.xlsx") as workbook:
        workbook.add_worksheet().write("XFD100000", "x")
    assert "reaches to cell XFD100000" in refusal(tmp_path / "w.xlsx")


def test_another_kind_of_zip_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "w.ods", "w") as archive:
        archive.writestr("content.xml", "<document/>")
    assert "no .xlsx workbook" in refusal(tmp_path / "w.ods")


def test_packed_files_that_are_cut_short_are_refused(tmp_path):
    packed = tmp_path / "w.csv.gz"
    packed.write_bytes(gzip.compress(WIRES.encode()))
    for path in (packed, write_workbook(tmp_path / "w.xlsx", {"S": [["From", "To"]]})):
        path.write_bytes(path.read_bytes()[:-30])
        assert "damaged" in refusal(path)
