import datetime

import pytest

from faultgraph import FaultgraphError, RunOptions
from faultgraph_schema.errors import NotFoundError
from tests import bench

RETEST = {"retest_of": "first"}
WIRE = sorted(bench.both_ends(bench.BROKEN))
BEHIND_Z01 = sorted(bench.both_ends(bench.LOOSE))


def states(wiring, run):
    return wiring.status(run).groupby("state")["node"].agg(sorted).to_dict()


def test_a_retest_clears_what_it_saw_and_shows_what_the_fix_uncovered(wiring, diagnosed):
    first = diagnosed("first", opened=bench.LOOSE)
    assert states(wiring, first) == {"open": BEHIND_Z01}
    hidden, left_out = bench.both_ends(["P02-2"]), bench.both_ends(["P04-4"])
    diagnosed("retest", RETEST, opened=hidden, only=sorted({*BEHIND_Z01} - left_out))
    assert states(wiring, first) == {
        "uncovered": sorted(hidden),
        "open": sorted(left_out),
        "cleared": sorted({*BEHIND_Z01} - hidden - left_out),
    }
    assert wiring.open_findings(first)["diagnosis"].tolist() == ["Fault1", "Fault4"]

    diagnosed("rest", RETEST, only=sorted(left_out))
    assert wiring.work_list(first)["state"].tolist() == ["cleared"]
    assert wiring.airframes()[["open_real", "open_pseudo"]].iloc[0].tolist() == [1, 0]


def test_a_pass_with_no_repair_is_intermittent(wiring, diagnosed):
    first = diagnosed("first", opened=bench.BROKEN)
    diagnosed("retest", RETEST, only=WIRE)
    assert states(wiring, first) == {"intermittent": WIRE}


def test_a_real_fault_needs_a_repair_and_then_a_pass_of_each_failed_test(
    wiring, diagnosed, tmp_path
):
    first = diagnosed("first", opened=bench.BROKEN, leaking=bench.BROKEN)
    wiring.confirm(first, 1, repair="Replaced the wire")
    assert states(wiring, first) == {"open": WIRE}

    continuity = tmp_path / "continuity.csv"
    continuity.write_text("node,resistance\n" + "".join(f"{node},0.3\n" for node in WIRE))
    wiring.diagnose("bench", continuity, RunOptions(**RETEST))
    assert set(wiring.status(first)["reason"]) == {"repaired; needs a pass of insulation"}
    diagnosed("both", RETEST, only=WIRE)
    assert states(wiring, first) == {"cleared": WIRE}


def test_a_pass_from_before_the_repair_clears_nothing(wiring, diagnosed):
    day = datetime.date(2026, 3, 2)
    first = diagnosed("first", {"date": day}, opened=bench.BROKEN)
    diagnosed("retest", RETEST | {"date": day.replace(day=4)}, only=WIRE)
    wiring.confirm(first, 1, repair="New crimp")
    assert states(wiring, first) == {"open": WIRE}
    wiring.confirm(first, 1, repaired_on=day.replace(day=3))
    assert states(wiring, first) == {"cleared": WIRE}


def test_a_repair_is_void_once_the_fault_is_seen_again(wiring, diagnosed):
    first = diagnosed("first", opened=bench.BROKEN)
    wiring.confirm(first, 1, repair="New crimp")
    diagnosed("still", RETEST, opened=bench.BROKEN, only=WIRE)
    diagnosed("gone", RETEST, only=WIRE)
    assert states(wiring, first) == {"intermittent": WIRE}


def test_a_retest_never_crosses_serials(diagnosed):
    diagnosed("first", {"serial": "1"}, opened=bench.BROKEN)
    with pytest.raises(NotFoundError, match="needs a run of that serial"):
        diagnosed("retest", RETEST | {"serial": "2"})


@pytest.mark.usefixtures("brief_training")
def test_a_confirmation_labels_only_its_nodes_and_survives_a_new_diagnosis(wiring, diagnosed):
    run = diagnosed(**bench.FOUR_FAULTS)
    wiring.confirm(run, 4, "crossed pins", note="found at the splice")
    wiring.confirm(run, 2, "no fault found")
    wiring.confirm(run, 1)
    nodes = wiring.hetero_data(run)["node"]
    labelled = {name: y for name, y in zip(nodes.name, nodes.y.tolist(), strict=True) if y >= 0}
    assert labelled == dict.fromkeys(BEHIND_Z01, 1) | dict.fromkeys(WIRE, 3)
    assert wiring.findings(run)["diagnosis"].iloc[3] == "Fault4"

    wiring.train(force=True)
    assert wiring.diagnose_runs([run]) == [run]
    assert "found at the splice" in wiring.work_list(run)["note"].tolist()


def test_a_wrong_rank_or_cause_is_named(wiring, diagnosed):
    run = diagnosed(opened=bench.BROKEN)
    with pytest.raises(NotFoundError, match="no finding 2"):
        wiring.confirm(run, 2)
    with pytest.raises(FaultgraphError, match="damaged wire"):
        wiring.confirm(run, 1, "gremlins")
