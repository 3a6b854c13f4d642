import re
import subprocess
import sys

import pytest

from tests import bench


def listed(findings):
    return findings[["diagnosis", "where", "nodes"]].to_numpy().tolist()


def test_each_fault_is_one_finding_with_set_up_fixes_first(wiring, diagnosed):
    run = diagnosed(**bench.FOUR_FAULTS)
    findings = wiring.findings(run)
    assert listed(findings) == [
        ["Fault1", "Z01", 32],
        ["Fault2", "P09 and P10", 16],
        ["Fault3", "P17 pins 2 and 3", 4],
        ["Fault4", f"P22-4 to {bench.FAR_END['P22-4']}", 2],
    ]
    assert wiring.work_list(run)["number"].tolist() == [1, 2, 3, 4]
    assert findings["action"][0] == "Re-seat Z01 on BOX1."
    assert findings["evidence"][0].startswith("16 of 16 channels failed, on 4 plugs")
    labels = wiring.nodes(run).set_index("node")["diagnosis"].to_dict()
    assert labels == dict.fromkeys(bench.NODES, "Success") | bench.TRUTH


def test_the_diagnosis_is_written_back_with_its_model(workspace, diagnosed):
    diagnosed(**bench.FOUR_FAULTS)
    row = workspace.query(
        "MATCH (:TestRun)-[:CURRENT_DIAGNOSIS]->(d)-[v:DIAGNOSED]->(:TestNode {name: 'P01-1'}) "
        "MATCH (d)-[:MADE_BY]->(model)-[:LEARNED]->(path) "
        "RETURN v.label AS label, v.confidence > 0.9 AS sure, model.name AS model, "
        "v.p_fault1 + v.p_fault2 + v.p_fault3 + v.p_fault4 AS total, count(path) > 0 AS paths"
    ).iloc[0]
    assert row.tolist() == ["Fault1", True, "starter-1", pytest.approx(1), True]


def test_what_a_run_leaves_out_is_untested_and_a_blank_is_inconclusive(wiring, diagnosed):
    run = diagnosed(only=bench.pins("P01"), ohms={"P01-2": "", "P01-3": "<5"})
    assert wiring.nodes(run)["diagnosis"].tolist() == ["Success", *["Inconclusive"] * 2, "Success"]
    assert wiring.summaries([run])["untested"].item() == 188
    assert wiring.retest_list(run)["node"].tolist() == ["P01-2", "P01-3"]


def test_a_clean_run_has_an_empty_work_list(wiring, diagnosed):
    run = diagnosed()
    assert wiring.work_list(run).empty and wiring.retest_list(run).empty
    diagnosed("again", {"retest_of": "run"})
    assert wiring.status(run).empty and wiring.open_findings(run).empty
    assert "192" in wiring.report([run]) and wiring.workbook([run])


def test_a_box_that_is_down_is_one_finding(wiring, diagnosed):
    run = diagnosed(opened=bench.channels("Z01", "Z02", "Z03", "Z04"))
    assert listed(wiring.findings(run)) == [["Fault1", "BOX1", 128]]


def test_two_swapped_connectors_are_one_finding(wiring, diagnosed):
    findings = wiring.findings(diagnosed(opened=bench.channels("Z05", "Z06")))
    assert listed(findings) == [["Fault1", "Z05 and Z06", 64]]
    assert "swapped" in findings["action"][0]


def test_a_wire_that_fails_on_serial_after_serial_stays_a_real_fault(wiring, diagnosed):
    runs = [diagnosed("run", {"serial": s, "tester": "T1"}, opened=bench.BROKEN) for s in "1234"]
    found = [wiring.findings(run)[["kind", "real"]].iloc[0].tolist() for run in runs]
    assert found == [["wire", True]] * 4


def test_the_command_imports_neither_torch_nor_pyg(wiring, tmp_path):
    file = bench.write_run(tmp_path / "run.csv", **bench.FOUR_FAULTS)
    command = [sys.executable, "-X", "importtime", "-m", "faultgraph", "wiring", "diagnose"]
    done = subprocess.run([*command, "bench", file], capture_output=True, text=True, check=True)
    assert "Re-seat Z01" in done.stdout and "circuit.search" in done.stderr
    assert not re.search(r"\| +torch", done.stderr)


def test_a_failed_isolation_check_is_a_short_with_both_pins(wiring, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text(
        "FROM_TP,TO_TP,MIN,MAX,MEAS,UNITS,STATUS\n"
        "P01-1,P02-1,OPEN,NA,9.9E+37,Ohms,P\nP01-1,P03-2,OPEN,NA,0.7,Ohms,F\n"
    )
    wiring.diagnose("bench", log)
    run = wiring.run("bench", "log")
    assert listed(wiring.findings(run)) == [["Short", "P01 pin 1 and P03 pin 2", 2]]
    assert wiring.nodes(run)["diagnosis"].tolist() == ["Short", "Success", "Short"]


def test_the_retest_list_holds_the_good_pins_behind_a_set_up_fault(wiring, diagnosed):
    run = diagnosed(opened=bench.LOOSE[:-2] + bench.SWAPPED[1:])
    # Part of a plug may as well be its connector's doing, whatever the model says.
    behind = bench.both_ends(bench.LOOSE[:-2] + bench.SWAPPED[1:]) | {*bench.channels("Z01", "Z03")}
    assert behind <= set(wiring.retest_list(run)["node"]) <= bench.both_ends(behind)


def test_the_order_of_a_file_s_rows_has_no_say(wiring, diagnosed, tmp_path):
    run = diagnosed(**bench.FOUR_FAULTS)
    wiring.load("twin", tmp_path / "aircraft")
    file = bench.write_run(tmp_path / "run.csv", only=bench.NODES[::-1], **bench.FOUR_FAULTS)
    wiring.diagnose("twin", file)
    assert wiring.nodes(wiring.run("twin", "run")).equals(wiring.nodes(run))


@pytest.mark.parametrize(
    ("meta_path", "pairs"), [("NPN", 192 * 3), ("NEN", 192 * 15), ("NPE", 192), ("NPEPN", 192 * 15)]
)
def test_named_meta_paths_come_as_edge_indexes(wiring, meta_path, pairs):
    source, target = wiring.edge_index("bench", meta_path)
    topology = wiring.topology("bench")
    ends = topology.equipment if meta_path == "NPE" else topology.nodes
    shared = "plug" if meta_path == "NPN" else "equipment"
    assert len(source) == pairs
    assert list(topology.nodes[shared][source.numpy()]) == list(ends[shared][target.numpy()])
