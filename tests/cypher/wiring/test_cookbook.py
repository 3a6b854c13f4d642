"""Each wiring query's right answer, on a fleet whose faults are known."""

import datetime
import re

import pytest

from faultgraph import RunOptions
from faultgraph_schema.errors import NotFoundError
from tests import bench

CREEPING, JUMPING = "P20-1", "P20-3"
FAR = bench.FAR_END[bench.BROKEN[0]]


@pytest.fixture(scope="module")
def ask(module_workspace, tmp_path_factory):
    folder, wiring = tmp_path_factory.mktemp("fleet"), module_workspace.wiring
    wiring.load("bench", bench.write_aircraft(folder / "aircraft"))
    bench.leave_shorts_out(wiring, "bench")
    runs = [
        ("0017", "a", bench.FOUR_FAULTS | {"ohms": {CREEPING: "0.5", JUMPING: "0.5"}}),
        ("0017", "b", {"opened": bench.SWAPPED, "ohms": {CREEPING: "0.8", JUMPING: "0.3"}}),
        ("0017", "c", {"opened": bench.channels("Z02"), "ohms": {CREEPING: "1.4", JUMPING: "1.5"}}),
        ("0018", "a", {"opened": bench.LOOSE + bench.BROKEN, "ohms": {JUMPING: "1.9"}}),
        ("0019", "a", {}),
    ]
    for day, (serial, name, faults) in enumerate(runs, 1):
        options = RunOptions(
            serial=serial,
            date=datetime.date(2026, 3, day),
            tester="T1" if serial == "0018" else None,
        )
        wiring.diagnose("bench", bench.write_run(folder / f"{name}.csv", **faults), options)
    wiring.confirm(
        wiring.run("bench", "a", "0017"), 3, "no fault found", note="pins were right", by="Ada"
    )

    def ask(name, columns, **parameters):
        takes = {parameter.name for parameter in module_workspace.cookbook()[name].parameters}
        usual = {"aircraft": "bench"} | ({"run": "a", "serial": "0017"} if "run" in takes else {})
        given = {key: value for key, value in usual.items() if key in takes} | parameters
        return module_workspace.query(name, given)[columns.split()].to_numpy().tolist()

    return ask


def test_every_query_is_listed_and_declares_just_the_parameters_that_it_uses(module_workspace, cli):
    cookbook, listing = module_workspace.cookbook(), cli("query").out
    assert len(cookbook) >= 15
    for recipe in cookbook.values():
        assert set(re.findall(r"\$(\w+)", recipe.cypher)) == {p.name for p in recipe.parameters}
        assert recipe.purpose in listing


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("NPN", bench.pins("P01")[1:]),
        ("NEN", bench.LOOSE[1:]),
        ("NPE", ["Z01"]),
        ("NPEPN", bench.LOOSE[1:]),
    ],
)
def test_meta_paths_from_one_node(ask, name, expected):
    assert sorted(target for (target,) in ask(name, "target", node="P01-1")) == expected


def test_why_node_failed(ask):
    assert ask("why-node-failed", "test result diagnosis", node="P22-4") == [
        ["continuity", "fail", "Fault4"],
        ["insulation", "pass", "Fault4"],
    ]
    assert ask("why-node-failed", "where", node="P01-1")[0] == ["Z01"]


def test_associated_faults(ask):
    partners = ask("associated-faults", "partner score meta_path", node="P17-2")
    assert [row[:2] for row in partners[:1]] == [["P17-3", 1]]
    assert [bench.FAR_END["P17-2"], 0, "N(wire)N"] in partners


@pytest.mark.parametrize(
    ("other", "score"), [("P09-2", 1), ("P10-1", 1), ("P01-1", 0.5), ("P30-1", 0)]
)
def test_association(ask, other, score):
    assert ask("association", "score", node="P09-1", other=other) == [[score]]


def test_repeated_plug_swaps(ask):
    assert ask("repeated-plug-swaps", "plugs runs serials") == [["P09 and P10", 2, ["0017"]]]


def test_failing_connectors_count_runs_that_name_no_tester(ask):
    assert ask("failing-connectors", "maker connector runs") == [["Acme", "Z01", 2]]
    assert ask("failing-connectors", "maker connector", times="1")[1] == ["Brix", "Z02"]


def test_failing_channels(ask):
    assert ask("failing-channels", "plug pin") == [["P22", "4"], [FAR[:3], "4"]]


def test_real_faults_by_plug_leaves_out_what_a_check_overruled(ask):
    rows = ask("real-faults-by-plug", "plug_type zone_from_metres faults causes", metres="40")
    assert rows == [["round", 40, 2, ["damaged wire"]], ["square", 40, 2, ["damaged wire"]]]


def test_resistance_creep_stays_within_a_serial(ask):
    assert ask("resistance-creep", "serial node ohms") == [["0017", CREEPING, [0.5, 0.8, 1.4]]]


def test_run_changes(ask):
    changed = {
        node: (was, now)
        for node, was, now in ask("run-changes", "node was is_now", before="a", after="b")
    }
    assert changed == {
        node: (was, "Success") for node, was in bench.TRUTH.items() if was != "Fault2"
    }


def test_model_disagreements(ask):
    assert ask("model-disagreements", "node diagnosis confirmed note") == [
        [node, "Fault3", "NoFaultFound", "pins were right"]
        for node in sorted(bench.both_ends(bench.CROSSED))
    ]


def test_work_list(ask):
    assert ask("work-list", "rank cause", serial="0018") == [
        [1, "tester connection"],
        [2, "damaged wire"],
    ]


def test_retest_list_is_what_the_airframe_owes_now(ask, module_workspace):
    wiring = module_workspace.wiring
    owed = set(wiring.retest_list(wiring.run("bench", "a", "0017"))["node"])
    assert owed >= bench.both_ends(bench.channels("Z02") + bench.BROKEN)
    assert ask("retest-list", "node") == [[node] for node in sorted(owed)]


def test_finding_readings(ask):
    assert ask("finding-readings", "node test qualifier explained", rank=4) == [
        [node, "continuity", "open", True] for node in ("P22-4", FAR)
    ]


def test_airframe_owes(ask):
    assert ask("airframe-owes", "verdict cause state", serial="0018") == [
        ["open", "tester connection", "open"],
        ["open", "damaged wire", "open"],
    ]
    assert ask("airframe-owes", "verdict fault", serial="0019") == [["clear", None]]


def test_first_pass_yield(ask):
    assert ask("first-pass-yield", "airframes first_pass wiring_yield") == [[3, 1, 1 / 3]]


def test_a_defect_on_two_airframes_of_three_may_be_chance(ask):
    assert ask("recurring-defects", "pins serials") == []


def test_who_confirmed_what(ask):
    assert ask("who-confirmed-what", "serial cause reason in_force", by="Ada") == [
        ["0017", "NoFaultFound", "pins were right", True]
    ]


@pytest.mark.parametrize(
    "wrong", [{"aircraft": "bnech"}, {"run": "z"}, {"serial": "17"}, {"run": "b", "serial": "0018"}]
)
def test_a_mistyped_name_is_an_error(ask, wrong):
    with pytest.raises(NotFoundError, match="has no"):
        ask("work-list", "rank", **wrong)


def test_learned_meta_paths(ask, module_workspace):
    heaviest = module_workspace.wiring.meta_paths("starter-1").groupby("channel").head(1)
    assert (
        ask("learned-meta-paths", "channel meta_path weight", top=1) == heaviest.to_numpy().tolist()
    )


def test_no_single_run_query_scans_the_store(ask, module_workspace):
    # So that the plans don't depend on what earlier tests had stored.
    module_workspace.query("CALL db.prepareForReplanning()", write=True)
    values = {
        "aircraft": "bench",
        "run": "a",
        "node": "P01-1",
        "other": "P01-2",
        "before": "a",
        "after": "b",
    }
    for recipe in module_workspace.cookbook().values():
        names = {parameter.name for parameter in recipe.parameters}
        if "aircraft" in names and names & {"run", "node", "before"}:
            bound = recipe.bind({name: values[name] for name in names & values.keys()})
            plan = module_workspace.run_query(f"EXPLAIN {recipe.cypher}", bound).plan
            # A scan of the few aircraft or runs is as quick as a look-up.
            scans = re.findall(r"\+(\w*Scan\w*) +\|[ \d]*\| *([^|]*)\|", plan)
            assert all(re.search("Aircraft|TestRun", scanned) for _, scanned in scans), plan
