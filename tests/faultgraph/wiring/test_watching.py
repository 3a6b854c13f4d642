import json
import os
import shutil
import subprocess
import sys
import threading
import time

import pytest

from faultgraph.watching import loop
from tests import bench
from tests.processes import kill_after


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def header(serial, hour=8, **more):
    return {"Serial": serial, "Date": f"2026-03-02 {hour:02}:00", **more}


def verdicts(inbox):
    files = sorted((inbox / "verdicts").glob("*.json"))
    return {file.stem: json.loads(file.read_text())["verdict"] for file in files}


def watch(wiring, inbox):
    return [one.log.name for one in wiring.watch("bench", inbox, once=True, settle=0)]


def test_each_log_gets_its_verdict_once_and_a_bad_one_stops_nothing(wiring, cli, inbox):
    bench.write_run(inbox / "a.csv", header=header(1), opened=bench.BROKEN)
    bench.write_run(inbox / "b.csv", header=header(2), ohms={"P01-2": "soon"})
    bench.write_run(inbox / "c.csv", header=header(3))
    shutil.copy(inbox / "a.csv", inbox / "copy.csv")
    printed = cli("wiring", "watch", "bench", inbox, "--once", "--settle", 0, code=2)
    assert "b.csv, row 5" in printed.err and "serial 3: clear" in printed.out
    assert verdicts(inbox) == {"a.csv": "open", "c.csv": "clear", "copy.csv": "open"}
    assert "P22-4" in (inbox / "verdicts" / "a.csv.html").read_text(encoding="utf-8")
    assert "row 5" in (inbox / "verdicts" / "b.csv.error.txt").read_text()
    assert [run.name for run in wiring.stored_runs()] == ["a", "c"]

    bench.write_run(inbox / "b.csv", header=header(2))
    assert watch(wiring, inbox) == ["b.csv"] and watch(wiring, inbox) == []
    assert not list((inbox / "verdicts").glob("*.txt"))


def test_a_log_that_is_written_over_is_a_new_run_and_one_that_grows_is_the_same(wiring, inbox):
    log = inbox / "result.csv"
    bench.write_run(log, header=header(1), only=bench.NODES[:50])
    watch(wiring, inbox)
    assert verdicts(inbox) == {"result.csv": "incomplete"}
    bench.write_run(log, header=header(1))
    watch(wiring, inbox)
    assert verdicts(inbox) == {"result.csv": "clear"}
    bench.write_run(log, header=header(1, hour=9), opened=bench.BROKEN)
    watch(wiring, inbox)
    assert verdicts(inbox) == {"result.csv": "open"}
    assert [run.name for run in wiring.stored_runs()] == ["result", "result (2)"]
    log.write_text("not a log\n")
    watch(wiring, inbox)
    assert verdicts(inbox) == {}


def test_a_log_waits_while_its_tester_has_it_open(wiring, inbox, tmp_path):
    whole = bench.write_run(tmp_path / "whole.csv", header=header(1), opened=bench.BROKEN)
    tester = (
        "import sys; lines = open(sys.argv[1]).readlines(); log = open(sys.argv[2], 'w'); "
        "log.writelines(lines[:20]); log.flush(); print(flush=True); input(); "
        "log.writelines(lines[20:]); log.close()"
    )
    command = [sys.executable, "-c", tester, whole, inbox / "slow.csv"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writing:
        writing.stdout.readline()
        (left,) = wiring.watch("bench", inbox, once=True, settle=0)
        assert "open for writing" in str(left.error)
        threading.Timer(0.5, writing.communicate, [b"\n"]).start()
        watched = next(wiring.watch("bench", inbox, settle=0.1))
    assert watched.verdicts[0].verdict == "open" and wiring.runs()["tested"].item() == 192


def test_it_resumes_after_a_kill(wiring, inbox):
    for name in "ab":
        bench.write_run(inbox / f"{name}.csv", opened=bench.BROKEN, header={"Serial": name})
    kill_after("CREATE (diagnosis)-[:FOUND]", "wiring", "watch", "bench", inbox, "--settle", 0)
    assert len(wiring.stored_runs()) == 2 and verdicts(inbox) == {}
    assert watch(wiring, inbox) == ["a.csv", "b.csv"]
    assert wiring.runs()["real_findings"].tolist() == [1, 1]


def test_the_revision_comes_from_the_header(wiring, inbox, tmp_path):
    wiring.load("bench", bench.write_aircraft(tmp_path / "new", {"Z01": "Z99"}))
    for serial, revision in [(1, "1"), (2, "Rev 2"), (3, "3")]:
        bench.write_run(inbox / f"{serial}.csv", header=header(serial, Revision=revision))
    watch(wiring, inbox)
    assert {run.serial: run.revision for run in wiring.stored_runs()} == {"1": 1, "2": 2}
    assert "revision '3'" in (inbox / "verdicts" / "3.csv.error.txt").read_text()


def test_no_stale_clear_is_left_by_a_later_log_whether_it_fails_or_cannot_be_read(wiring, inbox):
    for serial in "12":
        bench.write_run(inbox / f"first-{serial}.csv", header=header(serial))
    watch(wiring, inbox)
    bench.write_run(inbox / "next-1.csv", header=header(1, 9), opened=bench.BROKEN)
    bench.write_run(inbox / "next-2.csv", header=header(2, 9), ohms={"P01-2": "soon"})
    watch(wiring, inbox)
    expected = {"first-1.csv": "open", "next-1.csv": "open", "first-2.csv": "incomplete"}
    assert verdicts(inbox) == expected


def test_a_stale_clear_goes_whoever_touched_it_and_whatever_else_cannot_be_written(
    wiring, inbox, tmp_path, monkeypatch
):
    bench.write_run(inbox / "first.csv", header=header(1))
    watch(wiring, inbox)
    (inbox / "verdicts/first.csv.html").write_text("Clear, as seen by the inspector")
    (inbox / "verdicts/other.csv.html").mkdir()
    monkeypatch.setenv("FAULTGRAPH_CACHE", str(tmp_path / "no notes"))
    bench.write_run(inbox / "other.csv", header=header(2), opened=bench.BROKEN)
    wiring.add(
        "bench", bench.write_run(tmp_path / "b.csv", header=header(1, 9), opened=bench.BROKEN)
    )
    errors = [one.error for one in wiring.watch("bench", inbox, once=True, settle=0) if one.error]
    assert verdicts(inbox) == {"first.csv": "open", "other.csv": "open"}
    assert "inspector" not in (inbox / "verdicts/first.csv.html").read_text()[:40]
    assert ["other.csv.html is out of date" in str(error) for error in errors] == [True]


def test_waiting_logs_are_all_stored_before_a_verdict_is_given(wiring, inbox):
    bench.write_run(inbox / "a.csv", header=header(1))
    bench.write_run(inbox / "b.csv", header=header(1, 9), opened=bench.BROKEN)
    assert next(wiring.watch("bench", inbox, settle=0)).verdicts[0].verdict == "open"


def test_the_store_says_what_has_been_taken(workspace, wiring, inbox, tmp_path):
    bench.write_run(inbox / "a.csv", header=header(1))
    watch(wiring, inbox)
    workspace.backup(tmp_path / "backup")
    bench.write_run(inbox / "b.csv", header=header(1, 9), opened=bench.BROKEN)
    watch(wiring, inbox)
    workspace.restore(tmp_path / "backup", replace=True)
    assert watch(wiring, inbox) == ["b.csv"] and wiring.verdict("bench", "1").verdict == "open"


def test_an_output_goes_when_its_log_changes_with_the_same_size_and_time(wiring, inbox):
    log = bench.write_run(inbox / "a.csv", header=header(1))
    watching = wiring.watch("bench", inbox, settle=0)
    next(watching)
    before = log.stat()
    bench.write_run(log, header=header(1), ohms={"P01-1": "9.4"})
    os.utime(log, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert log.stat().st_size == before.st_size and next(watching).verdicts[0].verdict == "open"


def test_a_read_that_fails_once_is_tried_again(wiring, inbox, monkeypatch):
    log = bench.write_run(inbox / "a.csv", header=header(1))
    drops, checksum = [OSError("The share has gone")], loop._checksum

    def dropping(file):
        if drops:
            raise drops.pop()
        return checksum(file)

    monkeypatch.setattr(loop, "_checksum", dropping)
    assert watch(wiring, inbox) == [log.name] and verdicts(inbox) == {"a.csv": "clear"}


def test_an_identical_undated_retest_in_a_new_file_counts(wiring, inbox):
    for name, opened in [("a", []), ("b", bench.BROKEN), ("c", [])]:
        if name == "c":
            wiring.confirm(wiring.run("bench", "b"), 1, repair="New crimp")
            time.sleep(0.05)  # a file's time is coarser than the clock
        bench.write_run(inbox / f"{name}.csv", header={"Serial": 1}, opened=opened)
        watch(wiring, inbox)
    assert verdicts(inbox)["c.csv"] == "clear"


def test_odd_names_and_serials_stop_nothing(wiring, inbox):
    names = ["n" * 246 + ".csv", os.fsdecode(b"pr\xfcfung.csv"), "z.csv"]
    for serial, name in enumerate(names):
        bench.write_run(inbox / name, header=header(serial))
    (inbox / "units.csv").write_text(
        f"Serial,Verdict,Errors\n{'機' * 100},pass,\n7,pass,\n", encoding="utf-8"
    )
    assert [
        e for one in wiring.watch("bench", inbox, once=True, settle=0) for e in one.errors
    ] == []
    assert list(verdicts(inbox).values()) == ["clear"] * 5 and watch(wiring, inbox) == []


def test_a_log_that_gains_a_serial_is_read_for_that_serial_alone(wiring, inbox):
    log = inbox / "units.csv"
    log.write_text("Serial,Verdict,Errors\n")
    for serial in range(3):
        with log.open("a") as lines:
            lines.write(f"{serial},pass,\n")
        (watched,) = wiring.watch("bench", inbox, once=True, settle=0)
    assert [one.report is not None for one in watched.added] == [False, False, True]
    assert len(watched.verdicts) == 1 and len(verdicts(inbox)) == 3
