"""Which files of a folder are completely written. It polls, so a network share works too."""

import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from faultgraph_ingestion.tables import table_files

# A text that stops in the middle of a line is given this many times as long.
_PATIENCE = 5

# A file's size, and when it was last written.
Stamp = tuple[int, int]


def stamp(file: Path) -> Stamp:
    status = file.stat()
    return status.st_size, status.st_mtime_ns


@dataclass
class Landing:
    folder: Path
    settle: float
    # Whether a file was left that may be ready soon.
    pending: bool = False
    _since: dict[Path, tuple[Stamp, float]] = field(default_factory=dict)
    _given: dict[Path, Stamp] = field(default_factory=dict)

    def ready(self) -> list[tuple[Path, Stamp]]:
        """Those that have lain unchanged and that nobody is writing: once each, oldest first."""
        settled, self.pending = [], False
        for file in table_files(self.folder):
            with suppress(OSError):  # it has gone, or its writer lets nobody in
                now = stamp(file)
                if now != self._given.get(file):
                    if self._has_settled(file, now):
                        settled.append((file, now))
                    else:
                        self.pending = True
        held = _being_written([file for file, _ in settled]) if settled else set()
        ready = [(file, now) for file, now in settled if file not in held]
        self._given |= dict(ready)
        return sorted(ready, key=lambda pair: (pair[1][1], pair[0]))

    def again(self, file: Path) -> None:
        self._given.pop(file, None)

    def _has_settled(self, file: Path, now: Stamp) -> bool:
        if file not in self._since or self._since[file][0] != now:
            self._since[file] = now, time.monotonic()
        unchanged = time.monotonic() - self._since[file][1]
        if unchanged < self.settle:
            return False
        return unchanged >= _PATIENCE * self.settle or _ends_whole(file, now[0])


def _ends_whole(file: Path, size: int) -> bool:
    if file.suffix.lower() not in (".csv", ".tsv", ".txt", ".log"):
        return size > 0
    with file.open("rb") as stream:
        stream.seek(max(size - 2, 0))
        return stream.read().rstrip(b"\0").endswith((b"\n", b"\r"))


def _being_written(files: list[Path]) -> set[Path]:
    if psutil.WINDOWS:
        return {file for file in files if not _can_be_renamed(file)}
    written = {
        opened.path
        for process in psutil.process_iter(["open_files"])
        for opened in process.info["open_files"] or ()
        if getattr(opened, "mode", "w") != "r"
    }
    return {file for file in files if str(file.resolve()) in written}


def _can_be_renamed(file: Path) -> bool:
    try:
        file.rename(file)
    except OSError as error:
        sharing_violation = 32
        return getattr(error, "winerror", None) != sharing_violation
    return True
