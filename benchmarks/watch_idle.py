"""The share of a core that `wiring watch` takes while no log comes, in a folder of old logs."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from benchmarks.measuring import landed_to_verdict
from benchmarks.scratch import scratch_workspace
from faultgraph import Workspace
from faultgraph_cypher import watched
from faultgraph_cypher.wiring.aircraft import aircraft_key

OLD_LOGS, IDLE_SECONDS, TARGET = 30_000, 30, 0.05


def fill(workspace: Workspace, log: Path, folder: Path) -> None:
    """Copies of one log, each with its verdict, as if `watch` had taken them all."""
    folder.mkdir()
    shutil.copy(log, folder)
    list(workspace.wiring.watch("A", folder, once=True, settle=0))
    out, owner = (folder / "verdicts").resolve(), aircraft_key("A")
    verdict = json.loads((out / f"{log.name}.json").read_bytes())
    (sha256,) = workspace.database.read(lambda tx: watched.taken(tx, owner, str(out))).values()
    names = [f"{number}.csv" for number in range(OLD_LOGS)]
    for name in names:
        (folder / name).hardlink_to(log)
        said = {key: verdict[key] for key in ("verdict", "subject", "digest")} | {"log": name}
        (out / f"{name}.json").write_text(json.dumps(said))
    workspace.database.write(
        lambda tx: [watched.mark_taken(tx, owner, str(out), name, sha256) for name in names]
    )


def idle_share(workspace: Workspace, folder: Path, new_log: Path) -> float:
    line = ["-m", "faultgraph", "--workspace", workspace.folder, "wiring", "watch", "A", folder]
    with psutil.Popen([sys.executable, *line], stdout=subprocess.DEVNULL) as watcher:
        try:
            # Once a new log has its verdict, the start is over.
            landed_to_verdict(new_log, folder)
            time.sleep(10)
            before = sum(watcher.cpu_times()[:2])
            time.sleep(IDLE_SECONDS)
            return (sum(watcher.cpu_times()[:2]) - before) / IDLE_SECONDS
        finally:
            watcher.terminate()


def main(data: object = None) -> None:
    with scratch_workspace() as workspace:
        files = workspace.folder / "files"
        old, new = workspace.wiring.simulate(files, nodes=500, runs=2, faults=0)
        workspace.wiring.load("A", files / "aircraft")
        fill(workspace, old, workspace.folder / "logs")
        share = idle_share(workspace, workspace.folder / "logs", new)
    print(f"Idle over {OLD_LOGS:,} old logs: {share:.1%} of a core. The target is {TARGET:.0%}.")


if __name__ == "__main__":
    main()
