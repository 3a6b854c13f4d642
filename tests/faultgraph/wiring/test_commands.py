import openpyxl
import pandas as pd

from tests import bench

HOSTILE = "=1+1 <b>y</b>"


def test_diagnose_writes_every_file_with_users_text_as_text(workspace, cli, tmp_path):
    cli("wiring", "load", "bench", bench.write_aircraft(tmp_path / "aircraft", {"Z01": HOSTILE}))
    run = bench.write_run(tmp_path / "monday.csv", **bench.FOUR_FAULTS)
    names = {
        "out": "o.csv",
        "findings": "f.csv",
        "retest": "r.csv",
        "workbook": "w.xlsx",
        "report": "r.html",
    }
    printed = cli(
        "wiring", "diagnose", "bench", run, *(f"--{k}={tmp_path / v}" for k, v in names.items())
    )
    assert "Real faults: 2, on 6 nodes" in printed.out and "starter model" in printed.err

    nodes, findings = pd.read_csv(tmp_path / "o.csv"), pd.read_csv(tmp_path / "f.csv")
    assert list(nodes.columns[:6]) == ["run", "node", "plug", "pin", "diagnosis", "confidence"]
    assert nodes["node"].tolist() == bench.NODES
    assert list(findings.columns[:7]) == [
        "run",
        "rank",
        "diagnosis",
        "where",
        "action",
        "nodes",
        "confidence",
    ]
    assert findings["where"][0] == f"'{HOSTILE}"
    assert set(pd.read_csv(tmp_path / "r.csv")["node"]) == set(bench.TRUTH)

    cell = openpyxl.load_workbook(tmp_path / "w.xlsx")["Work list"]["D2"]
    assert (cell.value, cell.data_type) == (HOSTILE, "s")
    report = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;y" in report and "<b>y" not in report
    assert "src=" not in report and "href=" not in report


def test_one_bad_file_in_a_folder_does_not_stop_the_others(wiring, cli, tmp_path):
    folder = tmp_path / "runs"
    folder.mkdir()
    bench.write_run(folder / "a.csv")
    bench.write_run(folder / "b.csv", ohms={"P01-2": "soon"})
    bench.write_run(folder / "c.csv", opened=bench.BROKEN)
    printed = cli("wiring", "diagnose", "bench", folder, "--out", tmp_path / "out.csv", code=2)
    assert "b.csv, row 3, column 'resistance (ohm)'" in printed.err
    assert pd.read_csv(tmp_path / "out.csv")["run"].value_counts().to_dict() == {"a": 192, "c": 192}


def test_an_input_is_never_overwritten_by_an_output(wiring, cli, tmp_path):
    run = bench.write_run(tmp_path / "run.csv")
    before = run.read_bytes()
    assert "overwritten" in cli("wiring", "diagnose", "bench", run, "--out", run, code=2).err
    assert run.read_bytes() == before


def test_without_a_hook_up_diagnosis_runs_and_says_what_it_lacks(workspace, cli, tmp_path):
    wires = tmp_path / "wires.csv"
    wires.write_text("From,To\n" + "".join(f"{n},{bench.FAR_END[n]}\n" for n in bench.NODES[:96]))
    cli("wiring", "load", "plain", wires)
    printed = cli(
        "wiring", "diagnose", "plain", bench.write_run(tmp_path / "r.csv", opened=bench.BROKEN)
    )
    assert "can't be located" in printed.err and "damaged wire" in printed.out


def test_confirm_retest_status_and_the_listings(wiring, cli, tmp_path):
    first = bench.write_run(tmp_path / "first.csv", opened=bench.BROKEN)
    cli("wiring", "diagnose", "bench", first, "--serial", "0017", "--date", "2026-03-02")
    assert "damaged wire" in cli("wiring", "confirm", "bench", "first", 1, "--repair", "crimp").out
    cli("wiring", "add", "bench", bench.write_run(tmp_path / "again.csv"), "--retest-of", "first")
    assert "0 open, 0 deferred, 2 cleared" in cli("wiring", "status", "bench", "again").out
    assert "0017" in cli("wiring", "runs").out and "192" in cli("wiring", "aircraft").out
    assert "starter-1" in cli("wiring", "models").out
    channels = wiring.meta_paths("starter-1")["channel"].nunique()
    assert len(cli("wiring", "meta-paths", "--top", 2).out.splitlines()) == 1 + 2 * channels

    assert "--all" in cli("wiring", "remove", "bench", code=2).err
    cli("wiring", "remove", "bench", "--run", "again")
    assert [run.name for run in wiring.stored_runs()] == ["first"]


def test_dry_runs_show_how_files_would_be_read(wiring, cli, tmp_path):
    changed = bench.write_aircraft(tmp_path / "changed", {"Z01": "Z99"})
    assert "Z01 to Z99" in cli("wiring", "load", "bench", changed, "--dry-run").out
    printed = cli("wiring", "diagnose", "bench", bench.write_run(tmp_path / "r.csv"), "--dry-run")
    assert "is read as insulation" in printed.out
    assert wiring.aircraft()[["revisions", "runs"]].iloc[0].tolist() == [1, 0]


def test_runs_are_simulated_on_a_stored_topology(wiring, cli, tmp_path):
    files = cli("wiring", "simulate", tmp_path / "new", "--aircraft", "bench", "--runs", 2).out
    assert wiring.diagnose("bench", files.splitlines())["tested"].tolist() == [192, 192]
    assert "isn't empty" in cli("wiring", "simulate", tmp_path / "new", code=2).err
