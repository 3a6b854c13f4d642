"""The time and memory that a whole command takes."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil


def command(
    workspace: Path, *arguments: object, environment: dict[str, str] | None = None
) -> dict[str, float]:
    """From the interpreter's start, with the server up. The server's memory isn't counted."""
    line = [sys.executable, "-m", "faultgraph", "--workspace", workspace, *arguments]
    start, peak, used = time.perf_counter(), 0, 0.0
    process = psutil.Popen(
        [*map(str, line)], env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, used = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed")
    return {"seconds": time.perf_counter() - start, "processor seconds": used, "GB": peak / 1e9}
