"""The ways in which an open fault could be shown as cleared, and how a mistake is mended."""

import datetime
import getpass
import json

import openpyxl
import pandas as pd
import pytest

from faultgraph import FaultgraphError, RunOptions
from faultgraph_schema.errors import ConflictError, NotFoundError
from tests import bench

WIRE = sorted(bench.both_ends(bench.BROKEN))
OTHER = ["P20-1"]


def march(day, hour=None):
    return datetime.date(2026, 3, day) if hour is None else datetime.datetime(2026, 3, day, hour)


def owes(wiring, serial="17"):
    verdict = wiring.verdict("bench", serial)
    return [verdict.verdict, *(verdict.faults["cause"] + ", " + verdict.faults["state"])]


def why(wiring):
    return wiring.verdict("bench", "17").faults["why"].item()


def test_a_set_up_finding_corrected_to_a_real_fault_needs_a_repair(workspace, wiring, tested, cli):
    first = tested("first", "02 08:00", opened=bench.LOOSE)
    (fault,) = wiring.work_list(first)["fault"]
    wiring.confirm(first, 1, repair="Re-seated", repaired_on=march(2, 9))
    wiring.confirm(first, 1, "damaged wire")
    retest = tested("retest", "03 08:00")

    assert owes(wiring) == ["open", "damaged wire, intermittent"]
    work = wiring.work_list(first)[["fault", "diagnosis", "predicted", "real", "state"]]
    assert work.to_numpy().tolist() == [[fault, "Fault4", "Fault1", True, "intermittent"]]
    assert set(wiring.status(first)["state"]) == {"intermittent"}
    assert set(wiring.nodes(first)["diagnosis"]) == {"Success", "Fault4"}
    assert wiring.runs()[["real_findings", "pseudo_findings"]].iloc[0].tolist() == [1, 0]
    assert wiring.airframes()[["open_real", "open_pseudo"]].iloc[0].tolist() == [1, 0]
    assert "<b>1</b> real faults open" in wiring.report([retest])
    assert "intermittent" in cli("wiring", "verdict", "bench", "--serial", 17, code=1).out
    assert workspace.query("failing-connectors", {"aircraft": "bench", "times": 1}).empty


def test_a_later_spot_check_or_another_kind_of_test_hides_nothing(wiring, tested, tmp_path):
    tested("first", "02 08:00", opened=bench.BROKEN)
    tested("spot", "03 08:00", only=bench.pins("P01"))
    log = tmp_path / "insulation.csv"
    log.write_text("node,insulation (Mohm)\n" + "".join(f"{n},2000\n" for n in bench.NODES))
    wiring.diagnose("bench", log, RunOptions(serial="17"))
    assert owes(wiring) == ["open", "damaged wire, open"]


def test_two_logs_with_no_serial_are_two_airframes(wiring, diagnosed):
    broken, good = diagnosed("a", opened=bench.BROKEN), diagnosed("b")
    assert wiring.airframes().set_index("run")["verdict"].to_dict() == {"a": "open", "b": "clear"}
    assert len(wiring.retest_list(broken)) == 2 and wiring.retest_list(good).empty


def test_the_time_of_day_orders_two_tests(wiring, tested):
    late = tested("test10", "02 15:00", opened=bench.BROKEN)
    tested("test9", "02 08:00")
    wiring.confirm(late, 1, repair="New crimp", repaired_on=march(2))
    assert [run.name for run in wiring.attempts(late)] == ["test9", "test10"]
    assert owes(wiring) == ["open", "damaged wire, open"]


def test_times_that_cannot_be_ordered_leave_it_open_until_they_are_given(wiring, tested):
    first = tested("first", "02", opened=bench.BROKEN)
    retest = tested("retest", "03")
    wiring.confirm(first, 1, repair="New crimp", repaired_on=march(3))
    assert (
        why(wiring) == "retest passed, but may have come before the repair; give the time of both"
    )
    wiring.confirm(first, 1, repaired_on=march(3, 9))
    assert owes(wiring)[0] == "open"
    wiring.retime_run(retest, march(3), datetime.time(10))
    assert owes(wiring) == ["clear"]


def test_an_old_pass_does_not_follow_a_new_repair(wiring, tested, diagnosed):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    undated = {"serial": "17"}
    diagnosed("undated", undated)
    wiring.confirm(first, 1, repair="New crimp")
    tested("old", "03 08:00")
    diagnosed("undated", undated | {"replace": True, "tester": "T2"})
    diagnosed("undated", undated | {"replace": True}, ohms={"P01-1": "0.5"})
    diagnosed("vague", header={"Serial": "17", "Date": "03/04/2026"})
    assert owes(wiring) == ["open", "damaged wire, open"]


def test_a_pass_dated_in_the_future_does_not_follow_a_later_repair(wiring, tested, diagnosed):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    diagnosed("ahead", header={"Serial": "17", "Date": "2099-01-01 08:00"})
    wiring.confirm(first, 1, repair="New crimp")
    assert owes(wiring)[0] == "open" and "clock" in wiring.verdict_of(first).caveats[0]


def test_a_repair_cannot_lie_before_its_test_or_in_the_future(wiring, tested):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    tomorrow = datetime.date.today() + datetime.timedelta(days=1)
    for day, message in [(march(2, 7), "before first"), (tomorrow, "future")]:
        with pytest.raises(FaultgraphError, match=message):
            wiring.confirm(first, 1, repair="New crimp", repaired_on=day)
    assert wiring.history(first)["type"].tolist() == ["test"]


def test_a_failing_retest_counts_before_it_is_diagnosed(wiring, tested, tmp_path):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    wiring.confirm(first, 1, repair="New crimp", repaired_on=march(3))
    tested("good", "04 08:00")
    (fault,) = wiring.work_list(first)["fault"]
    log = bench.write_run(tmp_path / "bad.csv", opened=bench.BROKEN + OTHER)
    (bad,) = wiring.add("bench", log, RunOptions(serial="17"))
    assert owes(wiring) == ["open", "damaged wire, open", "not diagnosed, open"]
    assert "Diagnose bad." in wiring.report([first])
    ids = wiring.verdict_of(bad).faults["fault"].tolist()
    wiring.diagnose_runs([bad])
    assert wiring.verdict_of(bad).faults["fault"].tolist() == ids and ids[0] == fault


def test_a_confirmation_does_not_outlive_the_readings_that_it_spoke_of(wiring, tested):
    first = tested("first", "02 08:00", opened=bench.LOOSE)
    wiring.confirm(first, 1, note="Latch was open")
    replaced = tested("first", "02 08:00", {"replace": True}, opened=bench.LOOSE[:1])
    tested("retest", "03 08:00")
    assert owes(wiring) == ["open", "damaged wire, intermittent"]
    assert wiring.work_list(replaced)["confirmed"].isna().all()
    with pytest.raises(ConflictError, match=r"replaced.*repair: Re-seated"):
        wiring.confirm(first, 1, repair="Re-seated")


def test_calling_a_real_fault_a_set_up_one_needs_a_reason_and_is_listed(wiring, tested, cli):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    for cause in ("tester connection", "no fault found"):
        refusal = cli("wiring", "confirm", "bench", "first", 1, "--cause", cause, code=2)
        assert "--reason" in refusal.err
    said = wiring.confirm(first, 1, "tester connection", reason="Bent probe", by="Ada")
    assert owes(wiring) == ["open", "tester connection, open"]
    tested("retest", "03 08:00")
    printed = cli("wiring", "verdict", "bench", "--serial", 17, "--format", "json").out
    (override,) = json.loads(printed)["overrides"]
    assert (override["by"], override["reason"]) == ("Ada", "Bent probe")
    assert "Bent probe" in wiring.report([first])

    withdrawal = wiring.withdraw("bench", said.id, "It was another pin")
    assert owes(wiring) == ["open", "damaged wire, intermittent"]
    history = wiring.history(first).set_index("event")
    assert history.at[said.id, "withdrawn"] and history.at[withdrawal.id, "by"] == getpass.getuser()
    wiring.withdraw("bench", withdrawal.id, "No, it was this one")
    assert owes(wiring) == ["clear"]


@pytest.mark.parametrize("correction", ["empty", "other cause", "withdrawn"])
def test_a_typo_keeps_a_repair_and_a_correction_ends_it(wiring, diagnosed, correction):
    first = diagnosed("first", {"serial": "17"}, opened=bench.BROKEN)
    repair = wiring.confirm(first, 1, repair="New crmip")
    diagnosed("retest", {"retest_of": "first"})
    wiring.confirm(first, 1, correct_repair="New crimp")
    wiring.confirm(first, 1, note="At the bulkhead")
    assert owes(wiring) == ["clear"] and wiring.work_list(first)["repair"].item() == "New crimp"
    if correction == "withdrawn":
        wiring.withdraw("bench", repair.id, "Never done")
    else:
        wiring.confirm(first, 1, **{"repair": ""} if correction == "empty" else {"cause": "Fault3"})
    assert why(wiring) == "passed with no recorded repair"


def test_the_second_of_two_tabs_is_refused_with_what_was_typed(wiring, tested):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    shown = wiring.work_list(first).iloc[0]
    wiring.confirm(first, shown["fault"], repair="New crimp", seen=shown["token"])
    with pytest.raises(ConflictError, match="New wire"):
        wiring.confirm(first, shown["fault"], repair="New wire", seen=shown["token"])
    assert wiring.work_list(first)["repair"].item() == "New crimp"


def test_one_wire_behind_a_connector_can_be_set_apart(wiring, tested):
    first = tested("first", "02 08:00", opened=bench.LOOSE)
    (connector,) = wiring.work_list(first)["fault"]
    wiring.confirm(first, 1, "damaged wire", nodes=sorted(bench.both_ends(["P01-1"])))
    work = wiring.work_list(first)
    assert work[["rank", "nodes"]].to_numpy().tolist() == [[1, 30], [1, 2]]
    assert work["fault"][0] == connector
    tested("retest", "03 08:00")
    assert owes(wiring) == ["open", "damaged wire, intermittent"]


def test_a_connector_and_the_wire_that_it_hid_share_no_repair(wiring, tested):
    first = tested("first", "02 08:00", opened=bench.LOOSE)
    second = tested("second", "03 08:00", opened=bench.LOOSE[:1])
    assert owes(wiring) == ["open", "damaged wire, uncovered"]
    wiring.confirm(second, 1, repair="New crimp", repaired_on=march(4))
    tested("third", "05 08:00")
    wiring.confirm(first, 1, note="Latch was open")
    assert owes(wiring) == ["clear"] and wiring.work_list(first)["repair"].isna().all()


def test_a_replacement_keeps_real_faults_until_someone_says_why(wiring, tested):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    replaced = tested("first", "02 08:00", {"replace": True})
    assert owes(wiring) == ["open", "damaged wire, open"] and first.id in why(wiring)
    assert wiring.retest_list(replaced)["node"].tolist() == WIRE and wiring.report([replaced])
    wiring.withdraw("bench", first.id, "The wrong file")
    assert owes(wiring) == ["clear"]

    tested("first", "02 08:00", {"replace": True}, opened=OTHER)
    tested("first", "02 08:00", {"replace": True, "reason": "Wrong again"})
    verdict = wiring.verdict_of(replaced)
    assert verdict.verdict == "clear"
    assert set(verdict.overrides["reason"].dropna()) == {"The wrong file", "Wrong again"}


def test_a_replacement_keeps_labels_and_repairs_where_the_readings_are_the_same(
    workspace, wiring, tested
):
    first = tested("first", "02 08:00", labels=bench.TRUTH, **bench.FOUR_FAULTS)
    wiring.confirm(first, 4, repair="New crimp")
    run = tested("first", "02 08:00", {"replace": True}, ohms={"P20-1": "0.5"}, **bench.FOUR_FAULTS)
    labelled = workspace.query("MATCH ()-[:LABELLED]->(n) RETURN n.name AS node")["node"]
    assert set(labelled) == set(bench.NODES) - {"P20-1"}
    assert wiring.work_list(run)["why"][3] == "repaired; needs a pass of continuity"
    assert len(wiring.verdict_of(run).faults) == 4


def test_two_inputs_of_one_name_are_refused_unless_their_serials_differ(wiring, cli, tmp_path):
    for folder, opened in [("a", bench.BROKEN), ("b", [])]:
        (tmp_path / folder).mkdir()
        bench.write_run(tmp_path / folder / "run.csv", opened=opened)
        bench.write_run(tmp_path / folder / "final.csv", header={"Serial": folder})
    printed = cli("wiring", "add", "bench", tmp_path / "a", tmp_path / "b", "--replace", code=2)
    assert "neither is stored" in printed.err
    assert sorted(map(str, wiring.stored_runs())) == ["final (serial a)", "final (serial b)"]


def test_a_copy_of_a_log_is_known_but_a_new_failure_that_reads_alike_is_not(
    wiring, tested, diagnosed
):
    first = tested("first", "02 08:00", opened=bench.BROKEN)
    wiring.confirm(first, 1, repair="New crimp", repaired_on=march(3))
    assert tested("copy", "02 08:00", opened=bench.BROKEN) == first

    undated = {"serial": "18"}
    wiring.confirm(diagnosed("one", undated, opened=bench.BROKEN), 1, repair="New crimp")
    assert diagnosed("good", {"retest_of": "one"}) == diagnosed("copy", undated)
    assert owes(wiring, "18") == ["clear"]
    diagnosed("two", undated, opened=bench.BROKEN)
    assert owes(wiring, "18") == ["open", "damaged wire, open"]


def test_a_run_is_moved_and_renamed_with_all_that_hangs_on_it(workspace, wiring, tested, cli):
    tested("good", "01 08:00")
    first = tested("first", "02 08:00", **bench.FOUR_FAULTS)
    tested("again", "03 08:00", {"retest_of": "first"}, only=WIRE)
    wiring.confirm(first, 4, repair="New crimp", repaired_on=march(2, 9))
    before = wiring.work_list(first)[["where", "state", "repair"]]
    cli("wiring", "move", "bench", "first", "--to", "0018", "--by", "Ada")
    cli("wiring", "rename", "bench", "first", "final")

    moved = wiring.run("bench", "final", "0018")
    assert wiring.work_list(moved)[["where", "state", "repair"]].equals(before)
    assert wiring.verdict_of(moved).runs == ["final", "again"] and not wiring.diagnose_runs([moved])
    asked = {"aircraft": "bench", "run": "final", "node": "P17-2"}
    assert len(workspace.query("associated-faults", asked))
    left = wiring.verdict("bench", "17")
    assert left.verdict == "clear" and "1 open real fault" in left.overrides["what"].item()
    with pytest.raises(ConflictError, match="already has a run"):
        wiring.rename_run(moved, "again")


def test_removing_a_failed_run_leaves_a_trace_and_no_traceback(wiring, tested):
    tested("good", "01 08:00")
    bad = tested("bad", "02 08:00", opened=bench.BROKEN)
    wiring.remove_run(bad, by="Ada", reason="A trial")
    assert wiring.verdict("bench", "17").overrides["by"].tolist() == ["Ada"]
    with pytest.raises(ConflictError, match="removed"):
        wiring.confirm(bad, 1)


def test_the_verdict_and_its_exit_codes(wiring, tested, cli, tmp_path):
    def verdict(*more, code):
        printed = cli("wiring", "verdict", "bench", "--format", "json", *more, code=code).out
        return json.loads(printed)

    assert verdict(code=1) == []
    run = tested("front", "02 08:00", only=bench.NODES[:-4])
    said = verdict("--serial", 17, code=1)
    assert (said["verdict"], said["coverage"][0]["untested"]) == ("incomplete", 4)
    assert wiring.untested(run)["node"].tolist() == bench.NODES[-4:]
    tested("back", "02 09:00", only=bench.NODES[-4:], ohms={bench.NODES[-1]: ""})
    assert verdict("--serial", 17, code=1)["inconclusive"] == 1
    tested("last", "02 10:00", only=bench.NODES[-1:])
    assert verdict("--serial", 17, code=0)["verdict"] == "clear"
    assert "no run of serial" in cli("wiring", "verdict", "bench", "--serial", 99, code=2).err

    log = tmp_path / "continuity.csv"
    log.write_text("node,resistance\n" + "".join(f"{node},0.3\n" for node in bench.NODES))
    wiring.add("bench", log, RunOptions(serial="18"))
    assert [row["verdict"] for row in verdict(code=0)] == ["clear", "clear"]
    cli("wiring", "require", "bench", "insulation")
    assert [row["verdict"] for row in verdict(code=1)] == ["incomplete", "clear"]
    with pytest.raises(NotFoundError):
        wiring.airframes("bnech")


def test_a_log_that_says_failed_and_shows_no_failure_clears_nothing(wiring, tested, diagnosed):
    tested("first", "02 08:00")
    diagnosed("odd", header={"Serial": 17, "Date": "2026-03-03 08:00", "Result": "FAIL"})
    assert owes(wiring) == ["incomplete"]
    tested("again", "04 08:00")
    assert owes(wiring) == ["clear"]


def test_every_file_shows_what_is_owed_now(wiring, tested, cli, tmp_path):
    first = tested("first", "02 08:00", opened=bench.LOOSE + bench.BROKEN + OTHER)
    other = wiring.work_list(first).set_index("where").filter(like="P20-1", axis=0)["fault"].item()
    cli(
        "wiring",
        "confirm",
        "bench",
        other,
        "--repair",
        "Crimp",
        "--repaired-on",
        "2026-03-02 09:00",
    )
    tested("retest", "03 08:00", only=sorted(bench.both_ends(bench.LOOSE + OTHER)))
    files = {"retest": "r.csv", "retest-rows": "t.csv", "workbook": "w.xlsx", "report": "r.html"}
    options = [f"--{option}={tmp_path / name}" for option, name in files.items()]
    cli("wiring", "diagnose", "bench", "--run", "retest", *options)

    assert pd.read_csv(tmp_path / "r.csv")["node"].tolist() == WIRE
    rows = pd.read_csv(tmp_path / "t.csv")[["from", "test", "max_ohms"]]
    assert rows[:2].to_numpy().tolist() == [[node, "continuity", 2] for node in WIRE]
    # The repair will void what is known of that wire's insulation.
    assert rows["test"][2:].tolist() == ["insulation"]
    sheets = openpyxl.load_workbook(tmp_path / "w.xlsx")
    assert (sheets["Work list"].max_row, sheets["Retest list"].max_row) == (2, 3)
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<b>1</b> real faults open" in report and "Signature" in report
    assert "P22-4 continuity open" in report
    assert "Repair: Crimp" in cli("wiring", "history", "bench", "--serial", 17).out
