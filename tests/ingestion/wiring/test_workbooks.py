"""Workbooks as their owners see them, meters' own numbers, and files of other kinds."""

import pytest
import xlsxwriter

from faultgraph_ingestion.tables import read_numbers, read_table
from faultgraph_ingestion.tables.workbooks.formats import shown
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import InputError
from tests.ingestion.files import CASES, write
from tests.ingestion.wiring.topologies import nets

WIRES = read_topology([CASES / "workbooks/wires.csv"])[0]
HEADER = ["From", "To", "Max (ohm)", "Measured (ohm)"]


def judged(path, *columns, **options):
    (run,) = find_runs([CASES / path], ReadOptions(**options))
    return judge(run.read(WIRES)[0].readings, WIRES)[list(columns)].to_numpy().tolist()


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1.5, '0.0" kΩ"', "1.5 kΩ"),
        (1.5, r"General\ \k\Ω", "1.5 kΩ"),
        (350, "[Red]#,##0_)[$mΩ-409]", "350mΩ"),
        (1500, '0.0,"k"', "1.5k"),
        (2.2e6, '[>=1000000]0.0,," MΩ";[>=1000]0.0," kΩ";0" Ω"', "2.2 MΩ"),
        (47, '[>=1000000]0.0,," MΩ";[>=1000]0.0," kΩ";0" Ω"', "47 Ω"),
        (1500, '0.00E+00" MΩ"', "1500 MΩ"),
        (100, '">"0" MΩ"', ">100 MΩ"),
        ("1,5", '0.0" kΩ"', "1,5 kΩ"),
        (2.004, "0.00", "2.004"),
        (0, '0.0;(0.0);"-"', "0.0"),
        (-0.2, "0.0;(0.0)", "-0.2"),
        (1.1, "0.00", "1.10"),
        (17, "0000", "0017"),
        (120017, r"00\-0000", "12-0017"),
        (7, '"J1-"0', "J1-7"),
        (12.0, "@", "12"),
    ],
)
def test_a_number_is_read_as_shown_but_never_rounded(value, number_format, text):
    assert shown(value, number_format) == text


def test_a_unit_in_the_number_format_counts():
    assert judged("workbooks/unit-in-format.xlsx", "ohms", "result") == [
        [0.3, "pass"],
        [1500, "fail"],
    ]


def test_a_column_in_one_unit_is_still_numbers(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        bar = workbook.add_format({"num_format": '0.0" bar"'})
        workbook.add_worksheet().write_column(0, 0, ["pressure", 1, 2.5], bar)
    assert read_numbers(read_table(tmp_path / "t.xlsx"), "pressure").tolist() == [1, 2.5]


def test_pins_and_serials_keep_their_zeros():
    assert nets(read_topology([CASES / "workbooks/pin-1-10.xlsx"])[0]) == [
        "P1-1.1 P2-1",
        "P1-1.10 P2-2",
    ]
    assert find_runs([CASES / "workbooks/serial.xlsx"])[0].header.serial == "0017"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unsaved-formula.xlsx", "cell C2 is a formula with no saved value"),
        ("error-limit.xlsx", "'#REF!' is a spreadsheet's error"),
        ("error-limit.xls", "'#REF!' is a spreadsheet's error"),
    ],
)
def test_a_broken_limit_is_no_blank(name, message):
    with pytest.raises(InputError, match=rf"row 2, column 'Max \(ohm\)': {message}"):
        judged(f"workbooks/{name}")


@pytest.mark.parametrize(
    ("column", "saved", "message"), [(2, "#N/A", "spreadsheet's error"), (3, 0, "D2 is a formula")]
)
def test_a_failed_look_up_and_a_formula_never_worked_out(tmp_path, column, saved, message):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["P1-1", "P2-1", 1, 1.5])
        sheet.write_formula(1, column, "=Z9", None, saved)
    with pytest.raises(InputError, match=message):
        judged(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    ("hidden", "struck", "wires"),
    [("skip", "skip", "W1"), ("read", "skip", "W1 W2"), ("skip", "read", "W1 W3")],
)
def test_the_user_says_which_marked_rows_count(hidden, struck, wires):
    path = CASES / "workbooks/hidden-struck.xlsx"
    named = "row 3, which is hidden.*row 4, which is struck out.*--hidden-rows.*--struck-rows"
    with pytest.raises(InputError, match=named):
        read_topology([path])
    topology, report = read_topology([path], ReadOptions(hidden_rows=hidden, struck_rows=struck))
    assert " ".join(topology.wires["wire"].unique()) == wires
    assert "row 3, which is hidden" in report.warnings()[0]


def test_a_correction_inside_a_cell_keeps_its_row(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        sheet, struck = workbook.add_worksheet(), workbook.add_format({"font_strikeout": True})
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["P1-1", "P2-1", 1])
        sheet.write_rich_string(1, 3, struck, "0.2", " 45")
    with pytest.raises(InputError, match="row 2, which is struck out"):
        judged(tmp_path / "t.xlsx")
    assert judged(tmp_path / "t.xlsx", "ohms", struck_rows="skip") == [[45]]


@pytest.mark.parametrize(
    ("name", "results"),
    [
        ("1e30", ["inconclusive"]),
        ("negative-overload", ["inconclusive", "pass"]),
        ("mixed", ["fail", "fail", "inconclusive", "pass"]),
    ],
)
def test_only_scpis_overload_is_an_open_circuit(name, results):
    assert judged(f"meters/{name}.csv", "result") == [[result] for result in results]


def test_xml_results_are_named_as_that():
    with pytest.raises(InputError, match="is XML, and XML results aren't read"):
        judged("logs/results.xml")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("%PDF-1.7\n1,2,3", "a PDF"),
        ('<trc:TestResultsCollection xmlns:trc="urn:IEEE-1636.1:2011">', "ATML"),
        ('<?xml version="1.0"?>\n<vec:VecContent xmlns:vec="v"/>', "a VEC design"),
        ("<html><table><tr><td>1,5", "a web page"),
        ('{"wires": [1, 2]}', "JSON"),
    ],
)
def test_a_file_of_another_kind_is_named_as_that(tmp_path, text, kind):
    for read in (find_runs, read_topology):
        with pytest.raises(InputError, match=f"is {kind}"):
            read([write(tmp_path, "file.dat", text)])
