"""Which files of a folder are completely written. It polls, so a network share works too."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

# A text that stops in the middle of a line is given this many times as long.
PATIENCE = 5
# So many are checked at each look: those that changed last, and the next of all the others.
_RECENT_FILES, _OLD_FILES_A_LOOK = 30, 100
# A folder's time of change may be this coarse, so a second new file needn't change it again.
_COARSEST_CLOCK_SECONDS = 2

# What changes when a file does. A program can set its time back, but not the time of that change.
Stamp = tuple[int, int, int, int]


def stamp(file: Path) -> Stamp:
    status = file.stat()
    changed = status.st_ctime_ns
    if sys.platform == "win32":  # where that is the time of creation
        changed = _change_time(file)
    return status.st_mtime_ns, status.st_size, changed, status.st_ino


class Folder:
    """Each look checks the new and the recent files, and the next few of the others in turn."""

    def __init__(self, path: Path, is_log: Callable[[Path], bool], settle: float) -> None:
        self.path, self._is_log, self.settle = path, is_log, settle
        # The files that have changed since they were last given out, with why they still wait.
        self.waiting: dict[Path, str] = {}
        self._since: dict[Path, tuple[Stamp, float]] = {}
        self._given: dict[Path, Stamp] = {}
        # Each name in the folder, with its file if that is a log.
        self._names: dict[str, Path | None] = {}
        self._listed: Stamp | None = None
        self._list_until = 0.0
        self._recent: list[Path] = []
        self._in_turn: list[Path] = []

    def changed(self) -> list[Path]:
        """Those that are new, or have changed, since the last look."""
        new = self._new_files()
        if not self._in_turn:
            self._in_turn = list(filter(None, self._names.values()))
        in_turn = self._in_turn[-_OLD_FILES_A_LOOK:]
        del self._in_turn[-_OLD_FILES_A_LOOK:]
        checked = dict.fromkeys([*new, *self.waiting, *self._recent, *in_turn])
        changed = [file for file in checked if self._has_changed(file)]
        if changed:
            changed.sort(key=lambda file: self._since[file][0])
            self._recent = list(dict.fromkeys([*reversed(changed), *self._recent]))[:_RECENT_FILES]
        return changed

    def _new_files(self) -> list[Path]:
        """List the folder when it says that it has changed, and once a turn in case it doesn't."""
        now = stamp(self.path)
        if now != self._listed:
            self._listed, self._list_until = now, time.monotonic() + _COARSEST_CLOCK_SECONDS
        elif self._in_turn and time.monotonic() > self._list_until:
            return []
        names = set(os.listdir(self.path))  # noqa: PTH208 (a Path for each old log is slow)
        for gone in self._names.keys() - names:
            if file := self._names.pop(gone):
                self.waiting.pop(file, None)
        added = [self.path / name for name in names - self._names.keys()]
        self._names |= {file.name: file if self._is_log(file) else None for file in added}
        return [file for file in added if self._names[file.name]]

    def _has_changed(self, file: Path) -> bool:
        try:
            now = stamp(file)
        except OSError:  # it has gone, or its writer lets nobody in
            if file.name in self._names:
                self.waiting[file] = "it can't be opened"
            return False
        is_changed = file not in self._since or self._since[file][0] != now
        if is_changed:
            self._since[file] = now, time.monotonic()
        if now != self._given.get(file):
            self.waiting.setdefault(file, "it is still changing")
        else:
            self.waiting.pop(file, None)
        return is_changed

    def ready(self) -> list[tuple[Path, Stamp]]:
        """Those that have lain unchanged and that nobody is writing: once each, oldest first."""
        settled = []
        for file in self.waiting.keys() & self._since.keys():
            with suppress(OSError):
                if self._has_settled(file):
                    settled.append(file)
        held = _being_written(settled) if settled else set()
        self.waiting |= dict.fromkeys(held, "another program has it open for writing")
        # Its writer may have finished while the other programs were looked through.
        free = [file for file in settled if file not in held and self._is_as_last_seen(file)]
        ready = [(file, self._since[file][0]) for file in free]
        for file, _ in ready:
            self.done_with(file)
        return sorted(ready, key=lambda pair: (pair[1][0], pair[0]))

    def done_with(self, file: Path) -> None:
        """It isn't given out again until it changes."""
        self._given[file] = self._since[file][0]
        self.waiting.pop(file, None)

    def again(self, file: Path, after: float = 0) -> None:
        """Give it out again, once it has settled from so many seconds on."""
        self._given.pop(file, None)
        self._since[file] = self._since[file][0], time.monotonic() + after
        if file.name in self._names:
            self.waiting.setdefault(file, "it is to be taken again")

    def _is_as_last_seen(self, file: Path) -> bool:
        try:
            return stamp(file) == self._since[file][0]
        except OSError:
            return False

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
    if sys.platform == "win32":
        return set(filter(_has_a_writer, files))
    written = {
        opened.path
        for process in psutil.process_iter(["open_files"])
        for opened in process.info["open_files"] or ()
        if getattr(opened, "mode", "w") != "r"
    }
    return {file for file in files if str(file.resolve()) in written}


if sys.platform == "win32":
    import ctypes

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateFileW.restype = ctypes.c_void_p
    _READ_DATA, _READ_ATTRIBUTES = 1, 0x80
    _SHARE_READ, _SHARE_WRITE, _SHARE_DELETE = 1, 2, 4
    _EXISTING, _OR_FOLDER, _SHARING_VIOLATION = 3, 0x02000000, 32

    def _opened(file: Path, access: int, shared: int) -> ctypes.c_void_p:
        handle = _kernel.CreateFileW(str(file), access, shared, None, _EXISTING, _OR_FOLDER, None)
        if handle == ctypes.c_void_p(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        return ctypes.c_void_p(handle)

    def _has_a_writer(file: Path) -> bool:
        """Windows lets us open a file against writers only while it has none."""
        try:
            _kernel.CloseHandle(_opened(file, _READ_DATA, _SHARE_READ | _SHARE_DELETE))
        except OSError as error:
            return error.winerror == _SHARING_VIOLATION
        return False

    def _change_time(file: Path) -> int:
        handle = _opened(file, _READ_ATTRIBUTES, _SHARE_READ | _SHARE_WRITE | _SHARE_DELETE)
        # FILE_BASIC_INFO: the times of creation, access, writing and change, and the attributes.
        about = (ctypes.c_int64 * 5)()
        _kernel.GetFileInformationByHandleEx(handle, 0, about, ctypes.sizeof(about))
        _kernel.CloseHandle(handle)
        return about[3]
