import datetime
from pathlib import Path

import pytest

from faultgraph import RunOptions
from faultgraph_schema.errors import ConflictError, InputError, NotFoundError
from tests import bench
from tests.snapshots import snapshot

CASES = Path(__file__).parents[2] / "cases"


def test_storing_the_same_files_twice_changes_nothing(workspace, wiring, tmp_path):
    file = bench.write_run(tmp_path / "run.csv", **bench.FOUR_FAULTS)
    wiring.diagnose("bench", file)
    before = snapshot(workspace)
    assert not wiring.load("bench", tmp_path / "aircraft").new
    wiring.diagnose("bench", file)
    wiring.diagnose("bench")
    assert snapshot(workspace) == before


def test_another_file_under_a_stored_name_is_refused_with_the_ways_out(wiring, diagnosed):
    diagnosed("run", **bench.FOUR_FAULTS)
    with pytest.raises(ConflictError, match=r"--name.*--serial.*--replace"):
        diagnosed("run")
    diagnosed("run", {"serial": "0017"})
    replaced = diagnosed("run", {"replace": True}, opened=bench.BROKEN)
    assert wiring.findings(replaced)["diagnosis"].tolist() == ["Fault4"]
    assert [run.serial for run in wiring.stored_runs()] == ["0017", None]


@pytest.mark.parametrize(
    ("last_row", "column"),
    [("P99-1,0.3", "node"), ("P01-1,0.9", "resistance"), ("P01-2,soon", "resistance")],
)
def test_a_bad_row_is_named_and_nothing_is_stored(workspace, wiring, tmp_path, last_row, column):
    file = tmp_path / "bad.csv"
    file.write_text(f"node,resistance\nP01-1,0.3\n{last_row}\n")
    before = snapshot(workspace)
    with pytest.raises(InputError, match=rf"bad\.csv, row 3, column '{column}'"):
        wiring.add("bench", file)
    assert snapshot(workspace) == before


def test_a_cycle_in_the_equipment_tree_stores_nothing(workspace, tmp_path):
    folder = bench.write_aircraft(tmp_path)
    equipment = folder / "equipment.csv"
    equipment.write_text(equipment.read_text().replace("HOST,,", "HOST,BOX1,"))
    with pytest.raises(InputError, match=r"equipment\.csv, row \d+, column 'parent'"):
        workspace.wiring.load("bench", folder)
    assert workspace.wiring.aircraft().empty


def test_a_revision_shows_its_changes_and_leaves_earlier_runs_whole(wiring, diagnosed, tmp_path):
    old = diagnosed("old", {"serial": "1"}, **bench.FOUR_FAULTS)
    findings = wiring.findings(old)
    loaded = wiring.load("bench", bench.write_aircraft(tmp_path / "new", {"Z01": "Z99"}))
    changes = set(loaded.changes[["part", "name", "change"]].itertuples(index=False, name=None))
    assert {("equipment", "Z99", "added"), ("node", "P01-1", "changed")} <= changes
    assert loaded.revision == 2 and wiring.findings(old).equals(findings)

    assert diagnosed("again", {"serial": "1"}).revision == 1
    with pytest.raises(ConflictError, match="--revision"):
        diagnosed("first", {"serial": "2"})
    diagnosed("first", {"serial": "2", "revision": 2})
    second = diagnosed("second", {"serial": "2"}, opened=bench.LOOSE)
    assert wiring.findings(second)["where"].tolist() == ["Z99"]


def test_limits_are_set_for_an_aircraft(wiring, diagnosed, tmp_path):
    wiring.load("bench", tmp_path / "aircraft", max_resistance="300 mΩ")
    assert wiring.summaries([diagnosed("run", {"revision": 2})])["passed"].item() == 0


def test_a_log_s_header_is_kept_with_the_run(workspace, wiring, tmp_path):
    log = tmp_path / "monday.log"
    log.write_text(
        "Sequence: H-204\nDUT SN: 0017\nDate: 2026-03-02\n\n"
        "FROM_TP,TO_TP,MIN,MAX,MEAS,UNITS,STATUS\n"
        f"P01-1,{bench.FAR_END['P01-1']},NA,1,0.26,Ohms,P\n"
    )
    (run,) = wiring.add("bench", log)
    assert (run.name, run.serial, run.date) == ("monday", "0017", datetime.date(2026, 3, 2))
    assert "H-204" in workspace.query("MATCH (run:TestRun) RETURN run.header").iloc[0, 0]


def test_a_mapped_header_is_remembered_and_a_dry_run_stores_nothing(wiring, tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.csv").write_text("node,Widerling (ohm)\nP01-1,0.3\n")
    mapped = RunOptions(columns={"resistance": "Widerling (ohm)"})
    (dry,) = wiring.add_each("bench", tmp_path / "a.csv", mapped, dry_run=True)
    assert dry.counts["pass"].item() == 1 and not wiring.stored_runs()
    with pytest.raises(InputError):
        wiring.add("bench", tmp_path / "b.csv")
    wiring.add("bench", tmp_path / "a.csv", mapped)
    assert wiring.add("bench", tmp_path / "b.csv")[0].name == "b"


def test_a_unit_holds_only_for_the_files_that_it_is_given_with(wiring, tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.csv").write_text("node,resistance\nP01-1,45\n")
    (milliohms,) = wiring.add("bench", tmp_path / "a.csv", RunOptions(units={"resistance": "mohm"}))
    (plain,) = wiring.add("bench", tmp_path / "b.csv")
    assert [wiring.readings(run)["ohms"].item() for run in (milliohms, plain)] == [0.045, 45]


def test_a_dry_run_tells_what_would_be_stored_and_any_conflict(wiring, tested, tmp_path):
    tested("run", "02 08:00")
    file = bench.write_run(tmp_path / "run.csv", header={"Serial": 17, "Date": "2026-03-03 09:10"})

    def preview(**options):
        return next(wiring.add_each("bench", file, RunOptions(**options), dry_run=True))

    assert [remedy.setting for remedy in preview().error.remedies] == ["name", "serial", "replace"]
    assert preview(replace=True).outcome == "replaces"
    other = preview(serial="18")
    assert (other.outcome, other.serial, other.time) == ("new", "18", datetime.time(9, 10))
    assert other.remarks == ["The log's serial is 17; it is stored as 18, as given."]
    assert len(wiring.stored_runs()) == 1


def test_one_file_may_hold_a_retest_or_several_units(workspace):
    wiring = workspace.wiring
    wiring.load("loom", CASES / "loom")
    for _ in range(2):
        first, retest = wiring.add("loom", CASES / "logs" / "appended-retest.csv")
        good, bad = wiring.add("loom", CASES / "logs" / "row-per-unit.csv")
    assert retest.retest_of == first.key and len(wiring.stored_runs()) == 4
    assert set(wiring.verdict("loom", "0042").faults["state"]) == {"intermittent"}
    assert good.airframe != bad.airframe and wiring.verdict_of(bad).verdict == "open"


def test_a_verdict_says_that_it_rests_on_failures_only(workspace, cli, tmp_path):
    log = tmp_path / "errors.csv"
    log.write_text("FROM,TO,MIN,MAX,MEAS,UNITS,STATUS\nJ1-3,P1-3,NA,1,9.9E+37,Ohms,F\n")
    cli("wiring", "load", "loom", CASES / "loom")
    cli("wiring", "add", "loom", log, "--serial", 1)
    cli("wiring", "diagnose", "loom", log, "--serial", 2, "--failures-only")
    plain, trusted = (workspace.wiring.verdict("loom", serial) for serial in "12")
    assert [v.coverage["untested"][0] for v in (plain, trusted)] == [70, 0]
    assert "rests on that word" in trusted.caveats[0]


def test_several_files_make_one_run_under_a_name(wiring, tmp_path):
    front = bench.write_run(tmp_path / "front.csv", only=bench.NODES[:50])
    back = bench.write_run(tmp_path / "back.csv", only=bench.NODES[50:])
    summary = wiring.diagnose("bench", [front, back], RunOptions(name="whole"))
    assert summary[["run", "passed", "untested"]].to_numpy().tolist() == [["whole", 192, 0]]


def test_runs_and_aircraft_are_removed_without_a_trace(workspace, wiring, diagnosed, tmp_path):
    diagnosed("kept", **bench.FOUR_FAULTS)
    before = snapshot(workspace)
    first = diagnosed("gone", **bench.FOUR_FAULTS)
    wiring.confirm(first, 1, note="loose")
    retest = diagnosed("retest", {"retest_of": "gone"})
    with pytest.raises(ConflictError, match="retests"):
        wiring.remove_run(first)
    wiring.remove_run(retest, reason="A trial")
    wiring.remove_run(first, reason="A trial")
    # Only the note that their logs were taken stays, so that they aren't taken again.
    after = snapshot(workspace)
    assert [[row for row in rows if "receipt/" not in row] for rows in after] == [
        [row for row in rows if "receipt/" not in row] for rows in before
    ]

    wiring.remove_aircraft("bench")
    left = workspace.query("MATCH (n:!Claim) UNWIND labels(n) AS label RETURN DISTINCT label")[
        "label"
    ]
    assert set(left) == {
        "Faultgraph",
        "Store",
        "Model",
        "ModelSeries",
        "Weights",
        "MetaPath",
        "Settings",
    }
    with pytest.raises(NotFoundError, match="wiring load"):
        wiring.stored_runs("bench")
