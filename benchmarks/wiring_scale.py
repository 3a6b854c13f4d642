"""How the wiring commands grow with the aircraft, and with the number of stored runs."""

import sys
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.measuring import command
from benchmarks.scratch import scratch_workspace
from faultgraph import RunOptions, Workspace
from faultgraph_ingestion.wiring.simulator.aircraft import PAPER_NODES

FEW_RUNS, MANY_RUNS = 5, 100


def commands(workspace: Workspace, nodes: int) -> pd.DataFrame:
    here, name = workspace.folder, f"aircraft-{nodes}"
    *confirmed, new = workspace.wiring.simulate(here / name, nodes=nodes)
    lines = {
        "load": ["load", name, here / name / "aircraft"],
        "add, 4 runs": ["add", name, *confirmed],
        "train": ["train"],
        "diagnose": ["diagnose", name, new, "--out", here / "o.csv", "--findings", here / "f.csv"],
        "status": ["status", name, "run5"],
    }
    table = pd.DataFrame({job: command(here, "wiring", *line) for job, line in lines.items()}).T
    # So that the next training doesn't read these too.
    workspace.query("MATCH ()-[r:LABELLED]->() CALL (r) { DELETE r } IN TRANSACTIONS", write=True)
    return table


def by_size() -> None:
    with scratch_workspace() as workspace:
        commands(workspace, PAPER_NODES // 2)  # warms the server up
        usual = commands(workspace, PAPER_NODES)
        print(f"\n{PAPER_NODES:,} nodes\n{usual.round(2).to_string()}", flush=True)
        ratios = commands(workspace, 10 * PAPER_NODES) / usual
        print(f"\nTen times the nodes cost\n{ratios.round(1).to_string()}", flush=True)


def seconds(work: Callable[[], object], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def everyday_work(workspace: Workspace, add_one: Callable[[], object]) -> pd.Series:
    wiring = workspace.wiring
    run = wiring.run("fleet", "0")
    node, other = wiring.finding_nodes(run, 1)[:2]
    given = {
        "aircraft": "fleet",
        "run": "0",
        "node": node,
        "other": other,
        "before": "0",
        "after": "1",
    }

    def open_work_list() -> None:
        wiring.stored_runs(), wiring.summaries([run]), wiring.work_list(run)
        wiring.finding_pins(run, 1), wiring.finding_plugs(run, 1)

    jobs: dict[str, Callable[[], object]] = {"open the work list": open_work_list}
    for name, recipe in workspace.cookbook().items():
        takes = {parameter.name for parameter in recipe.parameters}
        if "aircraft" in takes and takes & {"run", "node", "before"}:
            asked = {key: given[key] for key in takes & given.keys()}
            jobs[name] = lambda name=name, asked=asked: workspace.query(name, asked)
    for job in jobs.values():
        seconds(job, 20)  # warms up
    times = {name: seconds(job, 21) for name, job in jobs.items()}
    return pd.Series(times | {"diagnose one more run": seconds(add_one, 3)})


def by_fleet() -> None:
    with scratch_workspace() as workspace:
        wiring, folder, numbers = workspace.wiring, workspace.folder / "fleet", count()
        wiring.simulate(folder, runs=1)
        wiring.load("fleet", folder / "aircraft")
        files = [
            wiring.simulate(folder / str(seed), aircraft="fleet", runs=1, seed=seed)[0]
            for seed in range(FEW_RUNS)
        ]

        def next_run() -> tuple[str, Path, RunOptions]:
            number = next(numbers)
            return "fleet", files[number % FEW_RUNS], RunOptions(name=str(number))

        times, batches = {}, {}
        for stored in (FEW_RUNS, MANY_RUNS):
            more = stored - len(wiring.stored_runs())
            for _ in range(more):
                wiring.add(*next_run())
            batches[f"{more} runs"] = command(workspace.folder, "wiring", "diagnose", "fleet")
            times[stored] = everyday_work(workspace, lambda: wiring.diagnose(*next_run()))
        table = pd.DataFrame(times).assign(ratio=times[MANY_RUNS] / times[FEW_RUNS])
        print(f"\nSeconds, by runs stored\n{table.round(4).to_string()}")
        print(f"\nOne batch diagnosis\n{pd.DataFrame(batches).T.round(2).to_string()}", flush=True)


PARTS = {"size": by_size, "fleet": by_fleet}


def main(data: Path | None = None, parts: tuple[str, ...] = ()) -> None:
    for part in parts or PARTS:
        PARTS[part]()


if __name__ == "__main__":
    main(None, tuple(sys.argv[1:]))
