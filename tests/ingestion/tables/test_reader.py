import gzip

import pytest
import xlsxwriter

from faultgraph_ingestion.tables import plain_name, read_numbers, read_table, table_files
from faultgraph_schema.errors import InputError
from tests.ingestion.files import write, write_workbook

NAMES = ["maker", "load", "current"]
CLEAN = "maker,load,current\nMüller,20,0.25\nLefèvre,-40,1250.5\n"
ROWS = [["maker", "load", "current"], ["Müller", 20, 0.25], ["Lefèvre", -40, 1250.5]]
CONTENT = [["Müller", "Lefèvre"], [20, -40], [0.25, 1250.5]]


def content(path):
    table = read_table(path, NAMES)
    numbers = [read_numbers(table, table.require(name)).tolist() for name in NAMES[1:]]
    return [table.cells[table.require("maker")].tolist(), *numbers]


def with_line(position, line):
    lines = CLEAN.splitlines()
    return "\n".join([*lines[:position], line, *lines[position:], ""])


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "lined up with spaces": CLEAN.replace(",", "    "),
    "bars": "| " + with_line(1, "---,---,---").replace(",", " | ").replace("\n", " |\n| ")[:-2],
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces around cells": CLEAN.replace(",", " , "),
    "a separator ends each row": CLEAN.replace("\n", ",\n"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": "Rig 4, morning shift\n\nOperator: Ann\n" + CLEAN,
    "empty rows": with_line(2, "\n,,\n"),
    "other case": CLEAN.replace("maker,load,current", " Maker ,LOAD (kN),Current"),
    "a row of units": with_line(1, ",kN,A"),
    "a row of dashes": with_line(1, ",-,-"),
    "a repeated header": with_line(2, "maker,load,current"),
    "a comment": with_line(2, "# sensor changed, see log"),
    "a footer": CLEAN + "\nOperator: Ann\nEnd of test",
    "a total": CLEAN + "Total,-20,1250.75\n",
    "grouped thousands": CLEAN.replace("1250.5", '"1,250.5"'),
    "colour codes": CLEAN.replace("0.25", "\x1b[32m0.25\x1b[0m"),
}


@pytest.mark.parametrize("form", FORMS)
def test_text_reads_the_same_however_it_is_laid_out(tmp_path, form):
    assert content(write(tmp_path, "t.csv", FORMS[form])) == CONTENT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_reads_the_same_in_any_usual_encoding(tmp_path, encoding):
    assert content(write(tmp_path, "t.csv", CLEAN, encoding)) == CONTENT


def test_gzip_and_workbooks_read_like_text(tmp_path):
    packed = tmp_path / "t.csv.gz"
    packed.write_bytes(gzip.compress(CLEAN.encode()))
    workbook = write_workbook(tmp_path / "t.xlsx", {"Cover": [["Rig 4"]], "Data": [[], *ROWS]})
    assert content(packed) == content(workbook) == CONTENT


def test_rows_keep_the_numbers_that_an_editor_shows(tmp_path):
    path = write(tmp_path, "t.csv", 'Title\n\nmaker,load,current\n"two\nlines",1,2\n\nB,x,3\n')
    with pytest.raises(InputError, match=r"t\.csv, row 7, column 'load': 'x' isn't a number"):
        content(path)


@pytest.mark.parametrize(
    "lines",
    [
        "SN: 0017\nDate: 2026-03-14 12:30",
        "SN: 0017    Date: 2026-03-14 12:30",
        "SN: 0017,Date: 2026-03-14 12:30",
        "SN:,0017,Date:,2026-03-14 12:30",
        "SN,0017,,Date,2026-03-14 12:30",
        "# SN = 0017\n# Date = 2026-03-14 12:30",
    ],
)
def test_details_above_the_header_are_kept(tmp_path, lines):
    table = read_table(write(tmp_path, "t.csv", f"Rig 4\n{lines}\n{CLEAN}"), NAMES)
    assert table.details == {"SN": "0017", "Date": "2026-03-14 12:30"}
    assert table.titles == ["Rig 4"]


def test_skipped_rows_and_sheets_are_listed(tmp_path):
    rows = [*ROWS, ROWS[0], ["Checked by: Ann"]]
    path = write_workbook(tmp_path / "t.xlsx", {"Data": rows, "Old": ROWS}, hidden=["Old"])
    table = read_table(path, NAMES)
    assert table.skipped == {4: "repeats the header", 5: "is a note"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("maker,load,current\n", "no rows"),
        (CLEAN + "C,20,0,25\n", "row 4: has 4 cells under a header of 3"),
        (CLEAN + "C,1,200,\n", "row 4: has 4 cells under a header of 3"),
        (CLEAN + "C,2", "row 4: the file ends in the middle of this row"),
        (CLEAN + '"C,1,2\nD,1,2\n', "row 4: a quote"),
        (CLEAN + '",1,2\nD,1,2\n",1,2\n', "row 4: a quote"),
        (FORMS["lined up with spaces"] + "C          0.5\n", "row 4: has 2 cells"),
        ("maker,LOAD,Load,current\nA,1,2,3\n", "both 'LOAD' and 'Load'"),
        ("maker,load\nA,1\n", "no column 'current'. The header has: maker, load"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        content(write(tmp_path, "t.csv", text))


def test_empty_cells_may_be_left_off_the_end_of_rows(tmp_path):
    table = read_table(write(tmp_path, "t.csv", "maker,load,current\nA,1\nB,2,3\nC,4"), NAMES)
    assert table.cells["current"].tolist() == ["", "3", ""]


def test_a_sheet_gives_what_its_author_sees(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["plug", "pin", "note"])
        sheet.merge_range(1, 0, 2, 0, "J1")
        sheet.write_column(1, 1, [12, "010"])
        sheet.write_string(1, 2, "=1+1")
        sheet.write_formula(2, 2, "=1/0", None, "#DIV/0!")
    cells = read_table(tmp_path / "t.xlsx").cells
    assert cells.to_numpy().tolist() == [["J1", "12", "=1+1"], ["J1", "010", "#DIV/0!"]]


def test_two_sheets_that_fit_are_not_chosen_between(tmp_path):
    with pytest.raises(InputError, match="'A', 'B' could each be the table"):
        read_table(write_workbook(tmp_path / "t.xlsx", {"A": ROWS, "B": ROWS}), NAMES)


def test_a_folder_gives_its_tables_without_lock_files(tmp_path):
    for name in ("b.LOG", "a1.2.csv.gz", "~$c.xlsx", ".d.csv", "e.pdf"):
        (tmp_path / name).touch()
    assert [plain_name(path) for path in table_files(tmp_path)] == ["a1.2", "b"]


def test_a_table_with_no_header_is_given_its_names(tmp_path):
    path = write(tmp_path, "t.csv", "1,2\n3,4\n")
    assert read_table(path, names=["a", "b"]).cells["b"].tolist() == ["2", "4"]
    with pytest.raises(InputError, match="row 1: has 2 cells, but 3 columns are named"):
        read_table(path, names=NAMES)
