"""The time and memory that a whole command takes."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


def timed(work: Callable[[], object]) -> dict[str, float]:
    start = time.perf_counter()
    work()
    return {"seconds": time.perf_counter() - start}


def process(line: Sequence[object], environment: dict[str, str] | None = None) -> dict[str, float]:
    """From the interpreter's start. An exit code of 1 is a verdict, and no failure."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as errors:
        running = psutil.Popen(
            [*map(str, line)], env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        while running.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, running.memory_info().rss)
            time.sleep(0.02)
        errors.seek(0)
        if "Traceback" in (said := errors.read()) or running.returncode not in (0, 1):
            raise RuntimeError(f"{line} failed: {said[-1000:]}")
    return {"seconds": time.perf_counter() - start, "GB": peak / 1e9}


def command(
    workspace: Path, *arguments: object, environment: dict[str, str] | None = None
) -> dict[str, float]:
    """With the server up. The server's memory isn't counted."""
    return process(_line(workspace, *arguments), environment)


@contextmanager
def watching(workspace: Path, side: str, name: str) -> Iterator[Path]:
    """A folder that `watch` has begun to watch, with no wait for a file to settle."""
    with tempfile.TemporaryDirectory(dir=workspace) as folder:
        line = _line(workspace, side, "watch", name, folder, "--settle", 0)
        with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watcher:
            try:
                watcher.stderr.readline()
                yield Path(folder)
            finally:
                watcher.terminate()


def landed_to_verdict(log: Path, folder: Path) -> dict[str, float]:
    def wait() -> None:
        deadline = time.monotonic() + 600
        while not any((folder / "verdicts").glob(f"{log.name}*.json")):
            if time.monotonic() > deadline:
                raise TimeoutError(f"No verdict on {log.name}")
            time.sleep(0.02)

    Path(shutil.copy(log, folder / ".landing")).rename(folder / log.name)
    return timed(wait)


def _line(workspace: Path, *arguments: object) -> list[str]:
    return [sys.executable, "-m", "faultgraph", *map(str, ["--workspace", workspace, *arguments])]
