import pandas as pd
import pytest

from faultgraph_ingestion.wiring.logs.fact_table import fact_table


def fact(name, text):
    row = fact_table({name: text}).iloc[0]
    return {column: None if pd.isna(cell) else cell for column, cell in row.items()}


@pytest.mark.parametrize(
    ("name", "text", "number", "unit"),
    [
        ("Humidity", "45 %", 45, "%"),
        ("Humidity", "45%RH", 45, "%RH"),
        ("Humidity (%)", "45", 45, "%"),
        ("Temperatur", "-21,5 °C", -21.5, "°C"),
        ("Shift", "2", 2, None),
        ("Voltage", "1,000 V", None, None),
        ("Station", "T2", None, None),
        ("Date", "2026-03-02", None, None),
    ],
)
def test_a_number_is_read_with_its_unit(name, text, number, unit):
    read = fact(name, text)
    assert (read["text"], read["number"], read["unit"]) == (text, number, unit)


@pytest.mark.parametrize(
    ("kind", "names"),
    [
        ("condition", ["Shift", "Station", "Fixture", "Humidity (%)", "Tester", "Wire lot"]),
        ("person", ["Operator", "OperatorID", "Tested by", "User name", "Prüfer", "Badge no"]),
        ("test", ["Serial", "Date", "Start time", "Result", "Errors", "Revision", "Comment"]),
    ],
)
def test_what_a_fact_tells_of(kind, names):
    assert {name: fact(name, "x")["kind"] for name in names} == dict.fromkeys(names, kind)


def test_a_blank_is_no_fact():
    assert fact_table({"Shift": "n/a", "Fixture": ""}).empty
