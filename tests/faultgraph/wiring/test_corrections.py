"""What a person did to a run holds when its log is read again, and times are instants."""

import datetime

import pytest

from faultgraph import FaultgraphError, RunOptions
from tests import bench

PART = bench.NODES[:100]


@pytest.fixture
def logs(tmp_path):
    (tmp_path / "logs").mkdir()
    return tmp_path / "logs"


def header(serial="17", when="2026-03-02 08:00"):
    return {"Serial": serial} | ({"Date": when} if when else {})


def verdicts(wiring):
    return wiring.airframes().set_index("serial")["verdict"].to_dict()


@pytest.mark.parametrize("when", ["2026-03-02 08:00", None])
def test_a_moved_run_stays_moved_when_its_log_grows_or_is_renamed(wiring, logs, when):
    log = bench.write_run(logs / "final.csv", header=header(when=when), only=PART)
    wiring.move_run(wiring.add("bench", logs)[0], "18")
    bench.write_run(log, header=header(when=when))
    for _ in range(2):
        wiring.diagnose("bench", logs)
    log.rename(logs / "other.csv")
    list(wiring.watch("bench", logs, once=True, settle=0))
    wiring.diagnose("bench", logs)
    assert verdicts(wiring) == {"18": "clear"} and len(wiring.stored_runs()) == 1


@pytest.mark.parametrize("correction", ["remove", "withdraw", "retime"])
def test_growth_undoes_no_correction(wiring, logs, correction):
    log = bench.write_run(logs / "final.csv", header=header(), only=PART)
    (run,) = wiring.add("bench", log)
    {
        "remove": lambda: wiring.remove_run(run),
        "withdraw": lambda: wiring.withdraw("bench", run.id, "The wrong airframe"),
        "retime": lambda: wiring.retime_run(run, datetime.date(2026, 2, 1)),
    }[correction]()
    bench.write_run(log, header=header())
    list(wiring.watch("bench", logs, once=True, settle=0))
    wiring.add("bench", log)
    expected = {"remove": {}, "withdraw": {"17": "incomplete"}, "retime": {"17": "clear"}}
    assert verdicts(wiring) == expected[correction]
    if correction == "retime":
        assert wiring.run("bench", "final").date == datetime.date(2026, 2, 1)
    if correction == "remove":
        assert wiring.add("bench", log, RunOptions(replace=True))[0].name == "final"


def test_a_move_keeps_the_run_s_entries_and_fault_ids_and_doubts_a_retest_left_behind(
    wiring, tested, cli
):
    first = tested("first", "01 08:00", opened=bench.BROKEN)
    retest = tested("retest", "03 08:00")
    first = wiring.rename_run(wiring.retime_run(first, datetime.date(2026, 3, 2)), "final")
    (fault,) = wiring.faults(first)["fault"]
    printed = cli("wiring", "move", "bench", "final", "--to", 18)
    assert "retest came after a failed run" in printed.err
    assert verdicts(wiring) == {"17": "incomplete", "18": "open"}
    moved = wiring.verdict("bench", "18")
    assert moved.faults["fault"].item() == fault and "was tested at" in moved.overrides["what"][0]
    assert "It was renamed final." in wiring.history(wiring.run("bench", "final"))["what"].tolist()

    wiring.move_run(retest, "17")
    assert verdicts(wiring)["17"] == "clear"
    again = tested("again", "04 08:00", opened=bench.BROKEN)
    assert wiring.faults(again)["fault"].item() != fault


def test_the_history_names_the_run_that_was_confirmed(wiring, tested):
    runs = [tested(f"run{day}", f"0{day} 08:00", opened=bench.BROKEN) for day in (2, 3, 4)]
    said = wiring.confirm(runs[1], 1, note="Seen")
    assert wiring.history(runs[0]).set_index("event").at[said.id, "run"] == "run3"


def test_a_serial_that_is_typed_in_two_ways_is_pointed_out(wiring, tested, logs):
    tested("first", "02 08:00", serial="0017")
    log = bench.write_run(logs / "next.csv", header=header("17"))
    with pytest.raises(FaultgraphError, match="0017"):
        wiring.add("bench", log)
    wiring.add("bench", log, RunOptions(serial="17"))
    assert "Serial 17 is stored apart" in " ".join(wiring.verdict("bench", "0017").caveats)
    with pytest.raises(FaultgraphError, match="too long"):
        wiring.add("bench", logs / "next.csv", RunOptions(serial="7" * 9_000))


def test_a_time_with_an_offset_is_that_instant(workspace, wiring, tested, diagnosed, cli):
    assert "Asia/Tokyo" in cli("db", "time-zone", "asia/tokyo").out
    # 08:00 in Tokyo was seven hours before the failure.
    failed = diagnosed("failed", header=header(when="2026-03-02T06:00:00Z"), opened=bench.BROKEN)
    tested("passed", "02 08:00")
    assert wiring.verdict_of(failed).runs == ["passed", "failed"]
    assert failed.time == datetime.time(6, tzinfo=datetime.UTC)


def test_a_pass_with_no_date_follows_a_repair_only_where_something_places_it(
    wiring, tested, diagnosed
):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    wiring.confirm(first, 1, repair="New crimp", repaired_on=datetime.date(2026, 3, 3))
    diagnosed("undated", {"serial": "17"})
    diagnosed("ahead", header=header(when="2099-01-01 08:00"))
    assert verdicts(wiring) == {"17": "open"}
    diagnosed("linked", {"retest_of": "first"})
    assert verdicts(wiring) == {"17": "clear"}


def test_a_log_that_a_batch_cannot_read_is_owed_until_it_is_stored_or_withdrawn(wiring, logs, cli):
    bench.write_run(logs / "good.csv", header=header())
    later = header(when="2026-03-03 08:00")
    bad = bench.write_run(logs / "bad.csv", header=later, ohms={"P01-1": "soon"})
    bench.write_run(logs / "new.csv", header=header("18"), ohms={"P01-1": "soon"})
    for _ in range(2):
        cli("wiring", "diagnose", "bench", logs, code=2)
    assert verdicts(wiring) == {"17": "incomplete", "18": "incomplete"}
    printed = cli("wiring", "verdict", "bench", "--serial", 18, "--report", logs / "r.html", code=1)
    assert "new.csv, row" in printed.out

    wiring.withdraw("bench", wiring.verdict("bench", "18").unread["event"].item(), "A trial")
    # A later test under that name isn't the log that couldn't be read.
    bench.write_run(bad, header=header(when="2026-03-04 08:00"))
    cli("wiring", "diagnose", "bench", logs, code=2)
    assert verdicts(wiring) == {"17": "incomplete"}
    wiring.add("bench", bench.write_run(logs / "corrected.csv", header=later))
    assert verdicts(wiring) == {"17": "clear"}
