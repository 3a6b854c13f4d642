"""Patterns and marginal wires, through the store and the command line."""

import pandas as pd

from tests import bench

POOR = "P20-1"


def log(folder, serial, **faults):
    header = {"Serial": f"{serial:04}", "Date": f"2026-03-{serial:02}"}
    return bench.write_run(folder / f"sn{serial}.csv", header=header, **faults)


def test_too_few_airframes_are_said_to_be(wiring, cli, tmp_path):
    assert "needs 10" in cli("wiring", "patterns", "bench", code=2).err
    wiring.diagnose("bench", [log(tmp_path, 1, opened=bench.BROKEN)])
    for command in ("patterns", "marginal"):
        assert "has 1, and needs 10" in cli("wiring", command, "bench").out


def test_a_worn_lead_and_a_poor_crimp_from_first_sight_to_removal(wiring, workspace, cli, tmp_path):
    logs = [log(tmp_path, n, opened=bench.BROKEN + ["P03-1"] * (n == 2)) for n in range(1, 8)]
    wiring.diagnose("bench", logs)

    # Nobody has asked for patterns, and the eighth airframe brings no new analysis.
    wiring.diagnose("bench", [log(tmp_path, 8, opened=bench.BROKEN, ohms={POOR: "0.9"})])
    assert workspace.query("MATCH (fleet:Fleet) RETURN fleet.airframes").squeeze() == 7
    (worn,) = wiring.work_list(wiring.run("bench", "sn8")).itertuples()
    assert (worn.rank, worn.real, worn.recurring, worn.review) == (1, True, True, True)
    assert worn.pattern.startswith("lead: P22 pin 4")
    second = wiring.work_list(wiring.run("bench", "sn2"))
    assert second["recurring"].tolist() == second["review"].tolist() == [False, True]
    verdict = wiring.verdict("bench", "0008")
    assert verdict.marginal[["from", "ohms", "expected"]].to_numpy().tolist() == [[POOR, 0.9, 0.4]]
    assert POOR in cli("wiring", "verdict", "bench", "--serial", "0008", code=1).out
    assert "Marginal wires" in wiring.report([wiring.run("bench", "sn8")])

    out, page = tmp_path / "patterns.csv", tmp_path / "fleet.html"
    assert (
        "Lead: P22 pin 4" in cli("wiring", "patterns", "bench", "--out", out, "--report", page).out
    )
    (row,) = pd.read_csv(out, dtype=str).itertuples()
    assert (row.kind, float(row.observed), row.since) == ("lead", 8, "0001")
    assert f"Serial 0008, {POOR}" in page.read_text(encoding="utf-8")
    assert POOR not in cli("wiring", "marginal", "bench", "--serial", "0007").out
    cli("wiring", "marginal", "bench", "--serial", "9", code=2)

    def ask(query):
        return workspace.query(query, {"aircraft": "bench"})

    assert ask("patterns")["kind"].tolist() == ["lead"]
    assert len(ask("pattern-faults")) == len(ask("recurring-defects")["serials"].item()) == 8
    assert ask("marginal-wires")["from"].tolist() == [POOR]
    assert set(ask("measured-associations")["cause"]) == {"damaged wire"}
    parts = workspace.query("MATCH (:Pattern)-[:AT]->(pin) RETURN pin.name")
    assert set(parts.squeeze()) == bench.both_ends(bench.BROKEN)
    assert wiring.recurring()[["serials", "open"]].to_numpy().tolist() == [[8, 8]]

    # A person finds the wire itself at fault, and the crimp is made again.
    cli("wiring", "confirm", "bench", worn.fault, "--cause", "Fault4")
    again = {"Serial": "0008", "Date": "2026-03-20"}
    wiring.diagnose("bench", [bench.write_run(tmp_path / "again.csv", only=[POOR], header=again)])
    assert wiring.verdict("bench", "0008").marginal.empty
    assert wiring.patterns("bench")["kind"].tolist() == ["pins"]

    wiring.remove_aircraft("bench")
    left = workspace.query("MATCH (n:Fleet|Sample|Pattern|Association) RETURN count(n)")
    assert left.squeeze() == 0
