"""Every feature through every interface, at the usual size and at ten times that.

The command line and the API each work on an aircraft and a rig of their own, from the same files.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import pandas as pd

from benchmarks.app_speed import PAGES, served, tab, visit
from benchmarks.measuring import command, landed_to_verdict, timed, watching
from benchmarks.scratch import empty, scratch_workspace
from faultgraph import RunOptions, Workspace
from faultgraph_ingestion.rudder import simulator
from faultgraph_ingestion.wiring.simulator.aircraft import PAPER_NODES

RIG_RUNS = 20
# A feature's name, its command line, and its call.
Feature = tuple[str, str, Callable[[], object]]
Figures = dict[tuple[str, str], dict[str, float]]


def wiring_features(workspace: Workspace, a: str, files: Path) -> Iterator[Feature]:
    w, design, out = workspace.wiring, files / "aircraft", files / a
    labelled, new, sound = files / "run1-confirmed.csv", files / "run3.csv", files / "sound.csv"
    yield "load", f"load {a} {design}", lambda: w.load(a, design)
    yield "plan", f"plan {a} --out {out}.csv", lambda: w.plan(a)
    yield "audit", f"plan {a} --audit {new}", lambda: w.audit(a, new)
    yield "dry run", f"add {a} {new} --dry-run", lambda: [*w.add_each(a, new, dry_run=True)]
    yield "add", f"add {a} {labelled}", lambda: w.add(a, labelled)
    yield (
        "diagnose",
        f"diagnose {a} {new} --serial 1",
        lambda: w.diagnose(a, new, RunOptions(serial="1")),
    )
    run, of, wire = w.run(a, "run3", "1"), f"{a} --serial 1", w.topology(a).wires["wire"][0]
    yield "verdict", f"verdict {of}", lambda: w.verdict(a, "1")
    yield "report", f"verdict {of} --report {out}.html", lambda: w.report([run])
    yield "workbook", f"verdict {of} --workbook {out}.xlsx", lambda: w.workbook([run])
    yield "plan what is owed", f"plan {of} --out {out}.csv", lambda: w.plan(a, "1")
    yield "confirm", f"confirm {of} run3 1 --note Seen", lambda: w.confirm(run, 1, note="Seen")
    yield "status", f"status {of} run3", lambda: w.status(run)
    yield "history", f"history {of}", lambda: w.history(run)
    yield "about", f"about {a} {wire}", lambda: w.about(a, wire)
    yield "defer", f"defer {of} --wire {wire} --reference D", lambda: w.defer(run, [wire], "D")
    yield (
        "work",
        f"work {of} --on {wire} --what Opened",
        lambda: w.work(run, [wire], "Opened"),
    )
    yield "confirm the set-up", f"confirm {of} --set-up", lambda: w.confirm_set_up(run)
    yield "move", f"move {of} run3 --to 2", lambda: w.move_run(run, "2")

    (good,) = w.add(a, sound, RunOptions(serial="3"))
    if w.verdict_of(good).verdict != "clear":
        w.inspect(good)
    yield (
        "release",
        f"release {a} --serial 3 --by Inspector --report {out}.html",
        lambda: (w.release(good), w.report([good])),
    )
    yield (
        "release report",
        f"release-report {a} --serial 3 --out {out}.html",
        lambda: w.release_report(good),
    )
    yield "require", f"require {a} insulation", lambda: w.require(a, ["insulation"])
    yield "remove a run", f"remove {a} --run sound", lambda: w.remove_run(good)
    yield "train", "train", w.train
    # So that the next training doesn't read these too.
    w.remove_run(w.run(a, "run1-confirmed"), reason="Timed")


def rig_features(workspace: Workspace, rig: str, files: Path) -> Iterator[Feature]:
    r, known, new = workspace.rudder, files / "runs.csv", files / "later.csv"
    r.load(rig, files / "rig.toml")
    yield "add", f"add {rig} {known}", lambda: r.add(rig, known)
    yield "train", f"train {rig}", lambda: r.train(rig)
    yield "diagnose", f"diagnose {rig} {new}", lambda: r.diagnose(rig, new)
    run = r.runs(rig)["run"].iloc[-1]
    yield "verdict", f"verdict {rig} {run}", lambda: r.verdict(rig, run)
    yield "trend", f"trend {rig}", lambda: r.trend(rig)
    yield "confirm", f"confirm {rig} {run} NOR", lambda: r.confirm(rig, run, "NOR")
    yield (
        "reset",
        f"reset {rig} --date 2025-01-10 --reason Timed",
        lambda: r.reset(rig, date="2025-01-10", reason="Timed"),
    )


def write_files(workspace: Workspace, folder: Path, size: float, seed: int) -> None:
    nodes, runs = round(PAPER_NODES * size), round(RIG_RUNS * size)
    logs = workspace.wiring.simulate(folder / "wiring", nodes=nodes, runs=3, seed=seed)
    logs[1].rename(folder / "wiring" / "watched.csv")
    (sound,) = workspace.wiring.simulate(folder / "sound", nodes=nodes, runs=1, faults=0, seed=seed)
    sound.rename(folder / "wiring" / "sound.csv")
    workspace.rudder.simulate(folder / "rudder", runs=runs)
    for series, count, moments in (("later", runs, 100), ("watched", 1, round(100 * size))):
        rows = simulator.simulate(count, moments, seed=1, series=series).drop(columns="fault")
        rows.to_csv(folder / "rudder" / f"{series}.csv", index=False)


def measure(workspace: Workspace, size: float, ways: tuple[str, ...]) -> Iterator[tuple]:
    here, files = workspace.folder, workspace.folder / f"files-{size}-{len(ways)}"
    # The warm-up has an aircraft of its own, so that nothing of the timed one is in memory yet.
    write_files(workspace, files, size, seed=len(ways))
    for side, features in (("wiring", wiring_features), ("rudder", rig_features)):
        for way in ways:
            for name, line, call in features(workspace, way, files / side):
                taken = timed(call) if way == "API" else command(here, side, *line.split())
                yield f"{side} {name}", way, taken
        with watching(here, side, "API") as folder:
            yield (
                f"{side} watch",
                "command",
                landed_to_verdict(files / side / "watched.csv", folder),
            )
    asked = {"aircraft": "API", "run": "run3"}
    yield "query", "API", timed(lambda: workspace.query("work-list", asked))
    yield "backup", "command", command(here, "db", "backup", files / "all.backup")
    with served(here) as address, tab(address) as socket:
        for page in PAGES:
            visit(socket, page)
            yield f"page {page}", "app", timed(lambda page=page: visit(socket, page))


def main(data: object = None, large: float = 10) -> None:
    tables = []
    with scratch_workspace() as workspace:
        # The first round warms the server up.
        for size, ways in ((1, ("API",)), (1, ("command", "API")), (large, ("command", "API"))):
            empty(workspace)
            figures: Figures = {}
            for name, way, taken in measure(workspace, size, ways):
                figures[name, way] = taken
                print(
                    f"{size} {name}, {way}: {taken['seconds']:.2f} s", file=sys.stderr, flush=True
                )
            tables.append(pd.DataFrame(figures).T)
    usual, larger = tables[1:]
    table = usual.join((larger / usual).add_suffix(f", times as much at {large:g} times the size"))
    print(table.unstack().dropna(axis=1, how="all").round(2).to_string())


if __name__ == "__main__":
    main(None, *map(float, sys.argv[1:]))
