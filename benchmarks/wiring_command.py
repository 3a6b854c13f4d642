"""`diagnose`, `watch` and `verdict` against their yardsticks, in turns."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.measuring import command, landed_to_verdict, process, watching
from benchmarks.scratch import scratch_workspace
from faultgraph import Workspace

WARM_UP, TURNS, FOLDER = 2, 5, 40
BARE_QUERY = """
import sys, neo4j
with neo4j.GraphDatabase.driver(sys.argv[1], auth=("neo4j", open(sys.argv[2]).read())) as driver:
    driver.execute_query("RETURN 1")
"""
# `diagnose` with no fleet to follow, and then with the collector as Python sets it.
ALONE = """
import gc, sys
gc.set_threshold({threshold})
from faultgraph.cli.main import main
from faultgraph.wiring.fleet import upkeep
upkeep.FEWEST_AIRFRAMES = 10**9
"""
COLLECTORS = {
    "tuned": ALONE.format(threshold=100_000) + "main()",
    # Called with arguments, `main` tunes nothing.
    "Python's own collector": ALONE.format(threshold=700) + "main(sys.argv[1:])",
}


def simulated(workspace: Workspace, name: str, test: str, runs: int) -> list[Path]:
    """Logs of bare wires. Each has a serial of its own."""
    files = workspace.folder / name
    # A table of nodes is labelled, but for the last.
    logs = workspace.wiring.simulate(files, runs=runs, test=test, parts=0)
    for number, log in enumerate(logs):
        rows = pd.read_csv(log, dtype=str).drop(columns="label", errors="ignore")
        log.write_text(f"Serial: {number}\n{rows.to_csv(index=False)}")
    workspace.wiring.load(name, files / "aircraft")
    return logs


def in_turns(ours: Workspace, test: str) -> None:
    logs, turns = iter(simulated(ours, test, test, 2 * (WARM_UP + TURNS))), []
    with watching(ours.folder, "wiring", test) as folder:
        for log in logs:
            turn = {
                "diagnose": command(ours.folder, "wiring", "diagnose", test, log),
                "watch": landed_to_verdict(next(logs), folder),
            }
            turns.append(pd.DataFrame(turn).T)
    show(f"A new serial of the paper's size, logged as '{test}'", turns[WARM_UP:], "diagnose")


def collectors(ours: Workspace) -> None:
    logs = iter(simulated(ours, "alone", "scan", len(COLLECTORS) * TURNS))
    line = ["--workspace", ours.folder, "wiring", "diagnose", "alone"]
    turns = [
        {
            name: process([sys.executable, "-c", it, *line, next(logs)])
            for name, it in COLLECTORS.items()
        }
        for _ in range(TURNS)
    ]
    show("With no fleet to follow", [pd.DataFrame(turn).T for turn in turns], "tuned")


def verdicts(ours: Workspace) -> None:
    serial, address = ours.wiring.stored_runs("scan")[0].serial, ours.database.address.uri
    bare = [sys.executable, "-c", BARE_QUERY, address, ours.server.password_file]
    turns = [
        pd.DataFrame(
            {
                "a bare query": process(bare),
                "verdict": command(ours.folder, "wiring", "verdict", "scan", "--serial", serial),
                "--help": command(ours.folder, "--help"),
            }
        ).T
        for _ in range(WARM_UP + TURNS)
    ]
    show("From a cold interpreter", turns[WARM_UP:], "a bare query")


def one_folder(ours: Workspace) -> None:
    logs = simulated(ours, "line", "nodes", FOLDER + 3)
    together = command(ours.folder, "wiring", "diagnose", "line", *logs[:FOLDER])["seconds"]
    singly = [command(ours.folder, "wiring", "diagnose", "line", log) for log in logs[FOLDER:]]
    each = pd.DataFrame(singly)["seconds"].median()
    print(
        f"\n{FOLDER} runs in one command: {together:.1f} s. One more by itself: {each:.2f} s. "
        f"Ratio: {together / (FOLDER * each):.2f}"
    )


def show(title: str, turns: list[pd.DataFrame], yardstick: str) -> None:
    medians = pd.concat(turns).groupby(level=0, sort=False).median()
    ratios = (medians / medians.loc[yardstick]).add_suffix(", ratio")
    print(f"\n{title}\n{medians.join(ratios).round(2).to_string()}", flush=True)


def main(data: object = None) -> None:
    with scratch_workspace() as ours:
        for test in ("nodes", "scan"):
            in_turns(ours, test)
        collectors(ours)
        verdicts(ours)
        one_folder(ours)


if __name__ == "__main__":
    main()
