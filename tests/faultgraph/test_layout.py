"""One layout through each renderer."""

import io

import openpyxl
import pandas as pd

from faultgraph.layout import (
    Banner,
    Hint,
    Lines,
    Link,
    Listing,
    Mentions,
    Page,
    Section,
    Sentence,
    Tone,
)
from faultgraph.layout.html import report_html, table_html
from faultgraph.layout.terminal import sections_text
from faultgraph.layout.workbook import sections_workbook

WIRES = pd.DataFrame({"wire": ["=W1", "<b>W2", "W3"], "ohms": [0.5, None, 12.0], "note": None})
COLUMNS = {
    "Wire": lambda row: Lines([Link(row["wire"], "explorer"), "its second line"]),
    "Ohms": "ohms",
    "Note": "note",
}
SECTIONS = [
    Section(None, [Banner("Open.", "It has <1> fault.", Tone.BAD), Hint("Try `verdict`.")]),
    Section("Wires", [Listing(WIRES, COLUMNS, ".1f", most=2, others="--out has them")]),
    Section("Deferrals", [Sentence("These wait."), Listing(WIRES.head(0))]),
]


def test_the_terminal_has_hints_and_the_first_rows():
    assert sections_text(SECTIONS).splitlines() == [
        "Open. It has <1> fault.",
        "Try `verdict`.",
        "",
        "Wires:",
        "Wire   Ohms",
        "=W1     0.5",
        "<b>W2",
        "and 1 more; --out has them.",
    ]


def test_a_report_has_every_row_as_text_and_no_hint_link_or_empty_table():
    html = report_html("<A1>", [Page("<A1>", SECTIONS)])
    for shown in ("&lt;A1&gt;", "&lt;1&gt; fault", "&lt;b&gt;W2", "12.0", "its second line"):
        assert shown in html
    for absent in ("<A1>", "<b>W2", "Try", "<a ", "Deferrals", "Note", "<script"):
        assert absent not in html


def test_only_a_whole_name_is_a_link_and_only_in_the_app():
    said = Mentions("<W1> meets W15 at P1-3.", [Link("W1", "about"), Link("P1", "about")])
    table = Listing(pd.DataFrame({"what": [said]}))
    shown = '&lt;<a href="about?">W1</a>&gt; meets W15 at P1-3.'
    assert shown in table_html(table, None, with_links=True)
    assert "<a " not in table_html(table, None, with_links=False)
    assert said.text in sections_text([Section(None, [table])])


def test_a_workbook_joins_tables_of_one_name_and_keeps_empty_sheets():
    book = openpyxl.load_workbook(io.BytesIO(sections_workbook(SECTIONS * 2)))
    assert book.sheetnames == ["Wires", "Deferrals"]
    assert [cell.value for cell in book["Wires"]["A"]] == ["wire", *list(WIRES["wire"]) * 2]
    assert book["Wires"]["A2"].data_type == "s"
