"""Which files of a folder are completely written. It polls, so a network share works too."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

# A text that stops in the middle of a line is given this many times as long.
PATIENCE = 5

# What changes when a file does. A program can set its time back, but not the time of that change.
Stamp = tuple[int, int, int, int]


def stamp(file: Path) -> Stamp:
    status = file.stat()
    return status.st_mtime_ns, status.st_size, status.st_ctime_ns, status.st_ino


@dataclass
class Folder:
    files: Callable[[], list[Path]]
    settle: float
    # The files that have changed since they were last given out, with why they still wait.
    waiting: dict[Path, str] = field(default_factory=dict)
    _since: dict[Path, tuple[Stamp, float]] = field(default_factory=dict)
    _given: dict[Path, Stamp] = field(default_factory=dict)

    def changed(self) -> list[Path]:
        """Those that are new, or have changed, since the last look."""
        changed, present = [], self.files()
        for file in present:
            try:
                now = stamp(file)
            except OSError:  # it has gone, or its writer lets nobody in
                self.waiting[file] = "it can't be opened"
                continue
            if file not in self._since or self._since[file][0] != now:
                self._since[file] = now, time.monotonic()
                changed.append(file)
            if now != self._given.get(file):
                self.waiting.setdefault(file, "it is still changing")
            else:
                self.waiting.pop(file, None)
        self.waiting = {file: self.waiting[file] for file in present if file in self.waiting}
        return changed

    def ready(self) -> list[tuple[Path, Stamp]]:
        """Those that have lain unchanged and that nobody is writing: once each, oldest first."""
        settled = []
        for file in self.waiting.keys() & self._since.keys():
            with suppress(OSError):
                settled += [file] if self._has_settled(file) else []
        held = _being_written(settled) if settled else set()
        self.waiting |= dict.fromkeys(held, "another program has it open for writing")
        ready = [(file, self._since[file][0]) for file in settled if file not in held]
        for file, _ in ready:
            self.done_with(file)
        return sorted(ready, key=lambda pair: (pair[1][0], pair[0]))

    def done_with(self, file: Path) -> None:
        self._given[file] = self._since[file][0]
        self.waiting.pop(file, None)

    def again(self, file: Path, after: float = 0) -> None:
        self._given.pop(file, None)
        self._since[file] = self._since[file][0], time.monotonic() + after

    def _has_settled(self, file: Path) -> bool:
        (_, size, *_), since = self._since[file]
        unchanged = time.monotonic() - since
        if unchanged < self.settle:
            return False
        return unchanged >= PATIENCE * self.settle or _ends_whole(file, size)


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
