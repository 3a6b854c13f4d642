import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultgraph_ingestion.tables import read_numbers, read_table
from faultgraph_ingestion.tables.numbers import to_floats
from faultgraph_schema.errors import InputError
from tests.ingestion.files import write, write_workbook


def numbers(path):
    return read_numbers(read_table(path, ["a", "b"]), "a").tolist()


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("a,b\n1.200,5\n", 1.2),
        ('a,b\n"1,200",0.25\n', 1200),
        ('a,b\n"1,200","0,25"\n', 1.2),
        ("a;b\n1,200;0,25\n", 1.2),
        ("a;b\n1.200;0,25\n", 1200),
        ("a;b\n1.200;0.25\n", 1.2),
        ("a;b\n1.200,5;1\n", 1200.5),
        ("a;b\n1 200,5;1\n", 1200.5),
        ("a;b\n1'200.5;1\n", 1200.5),
        ("a;b\n−1,5E-3;1\n", -0.0015),
    ],
)
def test_the_rest_of_the_table_settles_a_mark(tmp_path, text, first):
    assert numbers(write(tmp_path, "t.csv", text)) == [first]


@pytest.mark.parametrize(
    "text",
    ["a;b\n1,200;5\n", "a;b\n1.200;5\n", "a;b\n1,200;9.9E+37\n", "a;b\n1,200;0,5\n3;0.5\n"],
)
def test_a_mark_that_nothing_settles_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"row 2, column 'a'.*decimal or separate thousands"):
        numbers(write(tmp_path, "t.csv", text))


def test_a_sheets_numbers_say_nothing_about_its_typed_commas(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", {"S": [["a", "b"], ["1,200", 0.25]]})
    with pytest.raises(InputError, match="decimal or separate thousands"):
        numbers(path)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=5),
    st.sampled_from(["_.", "_,", ",.", ".,", " ,", "'."]),
)
def test_any_countrys_numbers_read_back(thousandths, marks):
    values = [0.25, *(number / 1000 for number in thousandths)]
    written = [f"{value:,.3f}".translate(str.maketrans(",.", marks)) for value in values]
    read, ambiguous = to_floats(pd.Series(written, dtype="str").str.replace("_", ""))
    assert read.tolist() == values
    assert not ambiguous.any()
