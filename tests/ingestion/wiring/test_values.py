import math

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultgraph_ingestion.wiring.cells.values import UNREADABLE, ohms_per, parse_limit, parse_values
from faultgraph_schema.errors import FaultgraphError

seeded = settings(max_examples=80, derandomize=True, deadline=None, database=None)
PREFIXES = {"µ": 1e-6, "m": 1e-3, "": 1, "k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}


def parse(*cells):
    return parse_values(pd.Series(cells, dtype="str"))


@seeded
@given(
    bound=st.sampled_from(["", ">", "<"]),
    hundredths=st.integers(0, 10**8),
    mark=st.sampled_from(".,"),
    space=st.sampled_from(["", " ", "\xa0", "  "]),
    prefix=st.sampled_from(list(PREFIXES)),
    # The Greek letter and the ohm sign look alike, and both are typed.
    name=st.sampled_from(["\u03a9", "\u2126", "Ohm", "Ohms", "ohm"]),
)
def test_a_written_value_reads_back(bound, hundredths, mark, space, prefix, name):
    number = f"{hundredths / 100:.2f}".replace(".", mark)
    value = parse(f"{bound}{space}{number}{space}{prefix}{name}").iloc[0]
    assert value["qualifier"] == (bound or "=")
    assert value["number"] == hundredths / 100
    assert ohms_per(value["unit"]) == PREFIXES[prefix]


@seeded
@given(st.floats(1e-9, 1e15))
def test_exponents_read_back(number):
    assert parse(f"{number:+.6E}")["number"][0] == pytest.approx(number, rel=1e-6)


@seeded
@given(st.lists(st.text(max_size=12) | st.text("0123456789.,eE+-<> kMΩ", max_size=12), max_size=8))
def test_any_text_gives_a_finite_number_or_none(cells):
    values = parse("1", *cells)
    has_number = values["qualifier"].isin(["=", ">", "<"])
    assert values["number"][has_number].map(math.isfinite).all()
    assert values["number"][~has_number].isna().all()


@pytest.mark.parametrize(
    ("qualifier", "cells"),
    [
        ("open", ["OL", "O.L.", "0L", "open", "OL MΩ", "9.9E+37", "+9.90000E+37", "∞"]),
        ("blank", ["", "NA", "n/a", "-", "not tested", "9.91E+37", "1E+30", "-9.9E+37"]),
        (UNREADABLE, ["=1+1", "1 2", "1.2.3", "10²", "#DIV/0!", "about 1", "1-2"]),
    ],
)
def test_words_and_nonsense(qualifier, cells):
    assert parse(*cells)["qualifier"].tolist() == [qualifier] * len(cells)


@pytest.mark.parametrize(
    ("text", "unit", "ohms"),
    [("2", "ohm", 2), ("350 mohm", "ohm", 0.35), ("100", "Mohm", 1e8), ("1,5 GΩ", "Mohm", 1.5e9)],
)
def test_a_typed_limit(text, unit, ohms):
    assert parse_limit(text, unit) == ohms


@pytest.mark.parametrize("text", ["0", "-1", "OL", "", "1,200", "5 V", "100 MOHM"])
def test_an_unclear_limit_is_refused(text):
    with pytest.raises(FaultgraphError):
        parse_limit(text, "ohm")
