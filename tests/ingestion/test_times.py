import pytest

from faultgraph_ingestion.times import parse_moment
from faultgraph_schema.errors import FaultgraphError


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2026-03-04", "2026-03-04 None"),
        ("20260304", "2026-03-04 None"),
        ("04.03.26", "2026-03-04 None"),
        ("14/03/2026 00:00", "2026-03-14 00:00:00"),
        ("3/14/26 12:05 AM", "2026-03-14 00:05:00"),
        ("04 MAR 26 09:10:00", "2026-03-04 09:10:00"),
        ("Wednesday, March 4, 2026 2 pm", "2026-03-04 14:00:00"),
        ("2026-03-04 2:30:05 p.m.", "2026-03-04 14:30:05"),
        ("2026/03/04 2:30:05\u202fPM", "2026-03-04 14:30:05"),
        ("2026-03-04T16:30:05.25Z", "2026-03-04 16:30:05+00:00"),
        ("2026-03-04 16:30 GMT+1", "2026-03-04 16:30:00+01:00"),
        ("2026-07-04 16:30 CEST", "2026-07-04 16:30:00+02:00"),
        ("16:30 -05:00", "None 16:30:00-05:00"),
    ],
)
def test_a_moment_is_read_as_it_is_meant(text, moment):
    assert "{} {}".format(*parse_moment(text)) == moment


@pytest.mark.parametrize(
    "text",
    [
        *("01/02/2026", "March 2026", "4 March 10:00", "Monday", "12", "", "2026-13-04"),
        *("2026-03-04 25:00", "2026-03-04 2:30 nachm.", "2026-03-04 10:00 CST", "2026-03-04 14"),
        *("26-03-04", "2026-03-04 10:00 to 11:00", "2026-03-04 10:00 2026-03-05 11:00"),
        "9" * 500,
    ],
)
def test_text_that_is_not_wholly_understood_is_refused(text):
    with pytest.raises(FaultgraphError):
        parse_moment(text)
