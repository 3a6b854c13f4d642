import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultgraph_ingestion.wiring.cells.pins import PinIndex, plain_pin, split_pin

seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)
plugs = st.from_regex(r"[A-Z]{1,2}[0-9]{1,3}(-J[0-9])?", fullmatch=True)
pins = st.integers(0, 200).map(str) | st.from_regex(r"[A-Za-z]{1,2}", fullmatch=True)
forms = st.sampled_from(["{}-{}", "{}.{}", "{}:{}", "{}/{}", "{} - {}", "{} pin {}", "{}({})"])


@seeded
@given(plugs, pins, forms)
def test_a_written_pin_splits_back(plug, pin, form):
    assert split_pin(form.format(plug, pin)) == (plug, pin)


@seeded
@given(plugs, st.integers(0, 200), st.integers(0, 5), forms)
def test_leading_zeros_and_the_plugs_case_are_ignored(plug, number, width, form):
    index = PinIndex([("it", plug, str(number)), ("other", plug, f"{number + 1}0")])
    assert index.find(form.format(plug.lower(), str(number).zfill(width))) == "it"


@seeded
@given(plugs, st.sampled_from("ABCDEFGH"), forms)
def test_a_pins_case_matters(plug, letter, form):
    index = PinIndex([("upper", plug, letter)])
    assert index.find(form.format(plug, letter)) == "upper"
    assert index.find(form.format(plug, letter.lower())) is None
    assert "letter case matters" in index.explain_unknown(form.format(plug, letter.lower()))


@seeded
@given(st.text(max_size=30))
def test_any_text_names_one_pin_for_good(text):
    assert plain_pin(plain_pin(text)) == plain_pin(text)
    plug, pin = split_pin(text)
    assert pin is not None or plug == text


@pytest.mark.parametrize(
    ("text", "place"),
    [("A9-J1.1", ("A9-J1.1", None)), ("A9-J1.1-4", ("A9-J1.1", "4")), ("X1-A-2", ("X1", "A-2"))],
)
def test_known_plugs_settle_where_the_name_ends(text, place):
    assert split_pin(text, {"a9-j1.1", "x1"}) == place


def test_a_spelling_that_fits_two_pins_finds_neither():
    index = PinIndex([("a", "J1", "01"), ("b", "J1", "1")])
    assert [index.find(f"J1-{pin}") for pin in ("01", "1", "001")] == ["a", "b", None]
