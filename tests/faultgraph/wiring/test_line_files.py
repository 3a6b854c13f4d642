"""What a design or a log says beyond pins and values is stored, and comes back."""

import datetime

import pytest

from faultgraph import RunOptions
from faultgraph_schema.errors import ConflictError, InputError
from tests.ingestion.files import CASES, write

WIRES = "Wire,From,To,Bundle\nW1,J1-1,CB1-1,B2;B1\nW2,CB1-2,P1-1,B1\n"
LOG = (
    "Serial: 1\nDate: 2026-03-02\nFrom,To,Test,Operated,Meas,Units\nJ1-1,P1-1,continuity,,0.2,ohm\n"
)


@pytest.fixture(scope="module")
def wiring(module_workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("design")
    write(folder, "wires.csv", WIRES)
    write(folder, "parts.csv", "Part,Kind\nCB1,breaker\n")
    module_workspace.wiring.load("A1", folder)
    return module_workspace.wiring


def test_bundles_are_in_the_graph_in_their_order(wiring, module_workspace):
    statement = """MATCH (wire:Wire)-[link:IN_BUNDLE]->(bundle:Bundle)
        RETURN wire.name, bundle.name ORDER BY wire.name, link.index"""
    routes = module_workspace.query(statement).to_numpy().tolist()
    assert routes == [["W1", "B2"], ["W1", "B1"], ["W2", "B1"]]


def test_operated_parts_and_spare_pins_are_stored_with_a_run(wiring, tmp_path):
    rows = "J1-1,P1-1,isolation,CB1,OPEN,ohm\nJ1-9,GND,insulation,,1,Mohm\n"
    [run] = wiring.add("A1", write(tmp_path, "spare.csv", LOG + rows))
    wiring.diagnose_runs([run])
    readings = wiring.readings(run).query("kind == 'isolation'")
    assert set(zip(readings["operated"], readings["result"], strict=True)) == {("CB1", "pass")}
    assert wiring.summaries([run])["tested"].item() == 2
    assert wiring.verdict("A1", "1").verdict == "open"


def test_a_log_of_another_aircraft_is_asked_about_once(wiring, tmp_path):
    logs = [
        write(tmp_path, f"{n}.csv", f"Aircraft: B7\n{LOG}".replace(": 1", f": {n}")) for n in "23"
    ]
    with pytest.raises(ConflictError, match='--column "aircraft=B7"'):
        wiring.add("A1", logs[0])
    wiring.add("A1", logs[0], RunOptions(columns={"aircraft": "B7"}))
    assert wiring.add("A1", logs[1])


@pytest.mark.parametrize(("day", "result"), [("01", "inconclusive"), ("02", "pass")])
def test_a_test_after_its_testers_calibration_was_due_is_no_evidence(wiring, tmp_path, day, result):
    log = write(tmp_path, "log.csv", f"Calibration due: 2026-03-{day}\n{LOG}")
    [run] = wiring.add("A1", log, RunOptions(serial=f"4{day}"))
    assert set(wiring.readings(run)["result"]) == {result}


def test_a_corrected_date_is_held_to_the_calibration_too(wiring, tmp_path):
    log = write(tmp_path, "late.csv", f"Calibration due: 2026-03-05\n{LOG}")
    [run] = wiring.add("A1", log, RunOptions(serial="55"))
    shown = wiring.verdict_of(run).requirements_owed
    wiring.retime_run(run, datetime.date(2026, 3, 6))
    late = wiring.verdict_of(run)
    assert late.requirements_owed > shown and "continuity" in set(late.owed["requirement"])
    assert any("calibration" in caveat for caveat in late.caveats)
    wiring.retime_run(run, datetime.date(2026, 3, 5))
    assert wiring.verdict_of(run).requirements_owed == shown


def test_a_stored_programs_steps_serve_later_logs(wiring):
    wiring.load("cable", CASES / "files/named-steps-program.csv")
    log = CASES / "files/named-steps-log.csv"
    wiring.diagnose_runs(wiring.add("cable", log, RunOptions(columns={"step": "Check"})))
    assert [wiring.verdict("cable", serial).verdict == "open" for serial in "12"] == [False, True]


def test_a_log_that_is_not_there_is_bad_input(wiring, tmp_path):
    with pytest.raises(InputError, match=r"none\.csv: no such file"):
        wiring.diagnose("A1", tmp_path / "none.csv")
