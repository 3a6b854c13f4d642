"""Small harnesses from their files to their verdicts, their plans and their release."""

import datetime
import json

import pandas as pd
import pytest

from faultgraph import FaultgraphError, RunOptions
from faultgraph_schema.errors import ConflictError
from tests import bench
from tests.designs import CASES, write_design

PROOF, LINE = CASES / "proof", CASES / "line"
REPAIRED = datetime.datetime(2026, 3, 3, 10)
HEADER = "From,To,Test,Meas,Units"


@pytest.fixture
def wiring(workspace, monkeypatch):
    """Its aircraft owe no test for shorts, which `test_verdict_cases.py` is about."""
    load = workspace.wiring.load

    def load_without_shorts(_, aircraft, *files):
        load(aircraft, *files)
        bench.leave_shorts_out(workspace.wiring, aircraft)

    monkeypatch.setattr(type(workspace.wiring), "load", load_without_shorts)
    return workspace.wiring


def case(name):
    return next(file for folder in (PROOF, LINE) for file in folder.glob(f"{name}.*"))


def stored(wiring, file, **options):
    (run,) = wiring.add("A", file, RunOptions(**options))
    wiring.diagnose_runs([run])
    return run


def log(folder, day, *rows, serial=1):
    file = folder / f"day-{day}.csv"
    file.write_text(
        "\n".join([f"Serial: {serial}", f"Date: 2026-03-{day:02} 09:00", HEADER, *rows, ""])
    )
    return file


def passed(program, folder, day, serial=1):
    """The log that a sound harness gives under a program as `plan` wrote it."""
    rows = pd.read_csv(program, dtype=str).drop(columns=["serial", "fault"])
    least, most = (rows[name].astype(float) for name in ("min_ohms", "max_ohms"))
    rows["meas"] = ((least.fillna(0) + most) / 2).fillna(5e10).astype(str)
    rows["units"] = "ohm"
    if "min_volts" in rows:
        diode = rows["test"] == "diode"
        rows.loc[diode, ["meas", "units"]] = "0.65", "V"
    file = folder / f"day-{day}.csv"
    file.write_text(f"Serial: {serial}\nDate: 2026-03-{day:02} 09:00\n" + rows.to_csv(index=False))
    return file


@pytest.mark.parametrize(
    ("design", "steps", "verdict", "says"),
    [
        ("chain-wires", "chain-log", "incomplete", "Nothing shows that P2-1 meets P3-1"),
        ("eco-rev2", "eco-old-program", "open", "real fault"),
        ("eco-rev1", "short-first repair short-retest-gnd", "open", "real fault"),
        ("eco-rev1", "broken-first repair broken-retest", "incomplete", "P1-1 is insulated"),
        ("limit-wires", "limit-loose-log", "open", "real fault"),
        ("limit-wires", "limit-fail repair limit-retest", "open", "real fault"),
        ("term-program", "term-shorted", "open", "real fault"),
        ("bus-wires", "hipot-first hipot-fail", "open", "real fault"),
        ("zone-wires zone-hookup-nose", "zone-errors-only", "incomplete", "T1-1 meets T2-1"),
        ("parts-wires parts", "parts-good", "incomplete", "pulling"),
        ("bus-wires", "bus-ground", "clear", "insulation"),
        ("option-wires", "option-s5", "clear", "continuity"),
    ],
)
def test_a_verdict_is_a_proof(wiring, design, steps, verdict, says):
    wiring.load("A", list(map(case, design.split())))
    run = None
    for step in steps.split():
        if step == "repair":
            wiring.confirm(run, 1, repair="Reworked", repaired_on=REPAIRED)
        else:
            run = stored(wiring, case(step))
    said = wiring.verdict_of(run)
    assert (said.verdict, says in said.summary) == (verdict, True), said.summary


def test_a_required_voltage_and_a_reading_far_above_its_wire(wiring, cli):
    wiring.load("A", case("bus-wires"))
    run = stored(wiring, case("bus-ground"))
    asked = "wiring", "require", "A", "insulation", "shorts", "--volts", "500"
    assert "500 V or more" in cli(*asked).out
    assert wiring.verdict_of(run).owed["what"][0] == "P1-1 is insulated from the structure"
    assert wiring.plan("A", "3")[["from", "to", "volts"]].to_numpy().tolist() == [
        ["P1-1", "ALL", 500]
    ]

    wiring.load("B", case("gauge-wires"))
    (run,) = wiring.add("B", case("gauge-log"))
    verdict = wiring.verdict_of(run)
    assert verdict.verdict == "clear" and "P3-A to P4-A reads 1.5 ohm" in verdict.caveats[0]
    assert set(wiring.readings(run).query("far_above")["node"]) == {"P3-A", "P4-A"}


def test_a_new_revision_owes_only_what_changed(wiring):
    wiring.load("A", case("eco-rev1"))
    first = stored(wiring, case("eco-s1"))
    wiring.load("A", case("eco-rev2"))
    assert "A newer revision exists" in wiring.verdict_of(first).caveats[0]
    assert set(wiring.plan("A", "1", revision=2)["from"]) == {"P1-1", "P1-2"}
    verdict = wiring.verdict_of(stored(wiring, case("eco-s1-delta"), revision=2))
    assert (verdict.verdict, verdict.revision, verdict.caveats) == ("clear", 2, [])


def test_zones_add_up_each_in_its_own_hook_up(wiring):
    wiring.load("A", case("zone-wires"))
    nose, tail = ({"hook_up": case(f"zone-hookup-{zone}")} for zone in ("nose", "tail"))
    run = stored(wiring, case("zone-nose"), **nose)
    assert wiring.verdict_of(run).verdict == "incomplete"
    assert wiring.verdict_of(stored(wiring, case("zone-tail"), **tail)).verdict == "clear"
    off = stored(wiring, case("zone-tail-off"), **tail)
    assert "ZIF" in wiring.work_list(off)["where"][0]
    assert set(wiring.retest_list(off)["equipment"]) == {"ZIF1", "ZIF2"}
    assert wiring.aircraft()["revisions"].item() == 1


def test_a_log_of_failures_only_passes_what_its_program_reads(wiring, tmp_path):
    wiring.load("A", case("zone-wires"))
    run = stored(wiring, case("zone-errors-only"), program=case("zone-nose"))
    assert {node[0] for node in wiring.untested(run)["node"]} == {"T"}


def test_a_plan_is_audited_run_and_comes_back_readable(wiring, cli, tmp_path):
    wires = ["W1,-X1-1,-X2-1", "W2,-X2-1,-X3-1", "W3,-X1-2,-X2-2", "W4,-X1-3,GND"]
    wiring.load("A", write_design(tmp_path, wires))
    wiring.require("A", ["insulation", "isolation", "hipot"])
    program = tmp_path / "program.csv"
    cli("wiring", "plan", "A", "--out", program)
    rows = pd.read_csv(program)
    assert rows["test"].value_counts().to_dict() == {"continuity": 4, "insulation": 2, "hipot": 2}
    assert not rows["from"].str.startswith("-").any()
    assert "all that a program can" in cli("wiring", "plan", "A", "--audit", program).out
    rows.drop(index=1).to_csv(tmp_path / "short.csv", index=False)
    gap = cli("wiring", "plan", "A", "--audit", tmp_path / "short.csv", code=1).out
    assert gap == "short.csv never shows that -X2-1 meets -X3-1.\n"


def test_a_harness_with_parts_that_is_read_by_its_plan_is_clear(wiring, cli, tmp_path):
    wiring.load("A", [case("parts-wires"), case("parts")])
    wiring.require("A", ["insulation", "isolation"])
    cli("wiring", "plan", "A", "--out", tmp_path / "plan.csv")
    run = stored(wiring, passed(tmp_path / "plan.csv", tmp_path, 2))
    assert wiring.verdict_of(run).verdict == "clear" and wiring.plan("A", "1").empty


def test_the_retest_rows_clear_a_repaired_airframe(wiring, cli, tmp_path):
    wiring.load("A", case("eco-rev1"))
    run = stored(wiring, case("broken-first"))
    cli("wiring", "verdict", "A", "--serial", 3, "--retest-rows", tmp_path / "rows.csv", code=1)
    rows = pd.read_csv(tmp_path / "rows.csv")[["from", "to", "test"]].to_numpy().tolist()
    assert rows == [["P1-1", "P2-1", "continuity"], ["P1-1", "GND", "insulation"]]
    cli("wiring", "confirm", "A", "F1", "--repair", "New wire", "--repaired-on", REPAIRED)
    stored(wiring, passed(tmp_path / "rows.csv", tmp_path, 4, serial=3))
    assert wiring.verdict_of(run).verdict == "clear"


def test_a_concession_and_a_release_hold_until_a_worse_reading(wiring, cli, tmp_path):
    def reading(day, ohms):
        rows = [f"P1-{n},P2-{n},continuity,{ohms if n == 1 else 0.2},ohm" for n in (1, 2, 3)]
        return stored(wiring, log(tmp_path, day, *rows), tester="T1")

    wiring.load("A", case("eco-rev1"))
    run = reading(2, 2.6)
    assert (
        "can't be released"
        in cli("wiring", "release", "A", "--serial", 1, "--by", "Ada", code=2).err
    )
    cli("wiring", "concede", "A", "F1", "--reference", "C-7", "--reason", "Lamp circuit")
    reading(3, 2.5)
    report = tmp_path / "released.html"
    cli("wiring", "release", "A", "--serial", 1, "--by", "Ada", "--report", report)
    said = json.loads(cli("wiring", "verdict", "A", "--serial", 1, "--format", "json").out)
    assert (said["released"]["by"], said["concessions"][0]["reference"]) == ("Ada", "C-7")
    assert wiring.airframes()[["rests_on", "released_by"]].iloc[0].tolist() == [
        "1 concession",
        "Ada",
    ]
    page = report.read_text(encoding="utf-8")
    assert all(
        text in page for text in ("C-7", said["digest"], "2.5 ohm, conceded", "≤ 2 ohm", "T1")
    )

    wiring.rename_run(run, "first")
    assert wiring.verdict_of(run).released
    worse = reading(4, 2.7)
    assert (wiring.verdict_of(run).verdict, wiring.verdict_of(run).released) == ("open", None)
    wiring.withdraw("A", worse.id, "Another airframe's")
    assert (wiring.verdict_of(run).verdict, wiring.verdict_of(run).released) == ("clear", None)


@pytest.mark.parametrize("file", ["broken-first", "short-first"])
def test_an_open_circuit_or_a_short_cannot_be_conceded(wiring, file):
    wiring.load("A", case("eco-rev1"))
    with pytest.raises(FaultgraphError, match="can't be conceded"):
        wiring.concede(stored(wiring, case(file)), "F1", "C-1", "In a hurry")


def test_deferred_wires_are_no_open_faults_and_are_owed_until_they_pass(wiring, cli, tmp_path):
    wiring.load("A", case("eco-rev1"))
    run = stored(wiring, case("deferred"))
    paper = "--reference", "D-2", "--at", "2026-03-04"
    cli("wiring", "defer", "A", "--serial", 3, "--wire", "W1", "W2", *paper)
    verdict = wiring.verdict_of(run)
    assert (verdict.verdict, len(verdict.faults)) == ("incomplete", 0)
    assert set(wiring.work_list(run)["state"]) == {"deferred"}
    for fault in wiring.faults(run)["fault"]:
        wiring.confirm(run, fault, "not fitted")
    with pytest.raises(ConflictError, match="--with-deferred"):
        wiring.release(run, by="Ada")
    wiring.release(run, by="Ada", with_deferred=True)
    assert "D-2" in wiring.report([run]) and wiring.verdict_of(run).released

    rows = [f"P1-{n},P2-{n},continuity,0.2,ohm" for n in (1, 2)]
    stored(wiring, log(tmp_path, 5, *rows, serial=3))
    verdict = wiring.verdict_of(run)
    assert (verdict.verdict, len(verdict.deferrals), verdict.released) == ("clear", 0, None)
    stored(wiring, log(tmp_path, 6, "P1-1,P2-1,continuity,OPEN,ohm", serial=3))
    assert wiring.verdict_of(run).verdict == "open"


def test_a_deferral_may_come_before_the_first_test_and_be_withdrawn(wiring, cli):
    wiring.load("A", case("eco-rev1"))
    paper = "--reference", "D-2", "--at", "2026-03-01"
    cli("wiring", "defer", "A", "--serial", 3, "--wire", "W1", "--wire", "W2", *paper)
    wiring.diagnose("A", case("eco-s1"))
    wiring.diagnose("A", case("deferred"))
    run = wiring.run("A", "deferred")
    assert wiring.findings(run).empty
    wiring.withdraw("A", wiring.verdict_of(run).deferrals["event"].item(), "They are in")
    assert wiring.verdict_of(run).verdict == "open" and len(wiring.findings(run))


def test_a_change_can_be_previewed_and_a_method_feeds_no_verdict(wiring, cli, tmp_path):
    wiring.load("A", case("eco-rev1"))
    stored(wiring, case("eco-s1"))
    bad = stored(wiring, case("short-first"))
    would = wiring.preview(bad, lambda trial: trial.remove_run(bad, reason="Wrong"))
    before = wiring.verdict_of(bad)
    assert (would.verdict, would.rests_on, before.verdict) == ("clear", "1 override", "open")

    asked = "wiring", "diagnose", "A", "--run", "short-first", "--findings", tmp_path / "f.csv"
    for method in ("tn-gtn", "circuit"):
        assert f"by {method} alone" in cli(*asked, "--method", method).out
    assert pd.read_csv(tmp_path / "f.csv")["diagnosis"].tolist() == ["Short"]
    assert wiring.verdict_of(bad).digest == before.digest
