"""`wiring diagnose` and `wiring watch` against the first release's `diagnose`, in turns.

It needs this project's git history, and `pip install python-calamine`, which that release imports.
"""

import io
import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.measuring import command
from benchmarks.scratch import scratch_workspace

FIRST_RELEASE = "e62a681"
WARM_UP, TURNS = 2, 3


def first_release(folder: Path) -> dict[str, str]:
    """An environment in which Python finds that release's packages first."""
    archive = subprocess.run(
        ["git", "archive", FIRST_RELEASE],
        cwd=Path(__file__).parent.parent,
        capture_output=True,
        check=True,
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    roots = (str(folder / root) for root in ("platform", "ingestion", "models", "cypher"))
    return os.environ | {"PYTHONPATH": os.pathsep.join(roots)}


def landed_to_verdict(log: Path, folder: Path) -> dict[str, float]:
    start = time.perf_counter()
    (folder / log.name).write_bytes(log.read_bytes())
    while not list((folder / "verdicts").glob(f"{log.stem}*.json")):
        if time.perf_counter() - start > 300:
            raise TimeoutError(f"No verdict on {log.name}")
        time.sleep(0.02)
    return {"seconds": time.perf_counter() - start}


def main(data: object = None) -> None:
    with scratch_workspace() as ours, scratch_workspace() as theirs:
        then, files = first_release(theirs.folder / "release"), ours.folder / "files"
        # The paper's table of nodes, which both releases read alike.
        logs = ours.wiring.simulate(files, runs=2 * (WARM_UP + TURNS) + 1, test="nodes")[:-1]
        for number, log in enumerate(logs):
            unlabelled = pd.read_csv(log, dtype=str).drop(columns="label").to_csv(index=False)
            log.write_text(f"Serial: {number}\n{unlabelled}")
        command(ours.folder, "wiring", "load", "A", files / "aircraft")
        command(theirs.folder, "wiring", "load", "A", files / "aircraft", environment=then)

        (watched := ours.folder / "watched").mkdir()
        line = [sys.executable, "-m", "faultgraph", "--workspace", ours.folder, "wiring", "watch"]
        watcher, turns = subprocess.Popen([*line, "A", watched], stdout=subprocess.DEVNULL), []
        try:
            for log, other in zip(logs[::2], logs[1::2], strict=True):
                diagnose = "wiring", "diagnose", "A", log
                turn = {
                    FIRST_RELEASE: command(theirs.folder, *diagnose, environment=then),
                    "diagnose": command(ours.folder, *diagnose),
                    "watch": landed_to_verdict(other, watched),
                }
                turns.append(pd.DataFrame(turn).T)
        finally:
            watcher.terminate()
            watcher.wait()
    medians = pd.concat(turns[WARM_UP:]).groupby(level=0, sort=False).median()
    ratios = (medians / medians.loc[FIRST_RELEASE]).add_suffix(", ratio")
    print(medians.join(ratios).round(2).to_string())


if __name__ == "__main__":
    main()
