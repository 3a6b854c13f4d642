"""Take each log that is ready, and keep the verdicts that were left for it true."""

import hashlib
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from faultgraph.watching.folder import PATIENCE, Folder, Stamp, stamp
from faultgraph.watching.outputs import Output, Outputs
from faultgraph_cypher import watched as watched_files
from faultgraph_cypher.database import Database
from faultgraph_schema.errors import FaultgraphError, NotFoundError, ServerError
from faultgraph_schema.wording import readable

_POLL_SECONDS, _STALE_SECONDS, _RETRY_SECONDS = 0.1, 1, 5
# A share that drops is often back at once.
_READ_PAUSES = (0.2, 1.0)


@dataclass(frozen=True, eq=False)
class Watched:
    log: Path
    # What became of each of its runs. Each has an `error`, or None.
    added: Sequence[Any] = ()
    verdicts: Sequence[Any] = ()
    # What kept the whole log from being read, or its results from being written.
    error: Exception | None = None

    @property
    def errors(self) -> list[Exception]:
        return [error for error in (self.error, *(one.error for one in self.added)) if error]


class LogHandler(Protocol):
    """What is particular to wiring, or to rigs. A subject is the key of what gets a verdict."""

    def is_good(self, said: Mapping[str, Any]) -> bool:
        """Whether that verdict is an all-clear."""

    def is_log(self, file: Path) -> bool: ...

    def store(self, log: Path) -> Sequence[Any]: ...

    def diagnose(self, added: Sequence[Any]) -> dict[str, str | None]:
        """The log's subjects, each with a label if its outputs' names need one."""

    def states(self, subjects: list[str]) -> Mapping[str, tuple[bool, str]]:
        """Of each that is stored: whether it is good, and a digest that changes with its record."""

    def outputs(self, subject: str) -> tuple[Any, str]:
        """Its verdict, as a dataclass, and its report."""


def out_folder(folder: Path, out: str | Path | None) -> Path:
    out = Path(out) if out else folder / "verdicts"
    if not folder.is_dir():
        raise NotFoundError(f"There is no folder {folder}.")
    if out.resolve() == folder.resolve():
        raise FaultgraphError("The verdicts need another folder than the logs'.")
    return out


class Watch:
    def __init__(
        self,
        work: LogHandler,
        database: Database,
        owner: str,
        folder: Path,
        out: Path,
        settle: float,
    ) -> None:
        """`owner` is the key of the aircraft or the rig."""
        self._work, self._database, self._owner = work, database, owner
        self._path, self._outputs = folder, Outputs(out, work.is_good)
        self._folder = Folder(folder, work.is_log, settle)
        self._out = readable(str(out.resolve()))
        # The logs that are done, with their checksums. The store has the last word on that.
        self._done: dict[Path, str] = {}
        self._known = self._taken()
        self._checked_write: object = None
        # The all-clears that were taken away, each with its log, until they are made anew.
        self._stale: list[tuple[str, Output]] = []
        self._take_away_stale()

    def run(
        self, *, once: bool, afterwards: Callable[[], bool] = lambda: False
    ) -> Iterator[Watched]:
        """For ever or, with `once`, until the logs that are there are done or given up.

        `afterwards` is work that no verdict should wait for. It says whether it may have added
        to the outputs that were just left.
        """
        patience = PATIENCE * self._folder.settle + _POLL_SECONDS
        checked, progress = -float("inf"), time.monotonic()
        while True:
            try:
                self._take_away_outdated()
                if time.monotonic() > checked + _RETRY_SECONDS:
                    self._check_store()
                    checked = time.monotonic()
                if ready := self._folder.ready():
                    yield from self._take(ready, once)
                    if afterwards():
                        self._write_again([log for log, _ in ready])
                    progress = time.monotonic()
                yield from (Watched(self._path, error=error) for error in self._outputs.finish())
            except (FaultgraphError, OSError) as error:
                # No fault of a log's: the server, the disk or the share is away, or someone has
                # changed the store meanwhile.
                if once:
                    raise
                yield Watched(self._path, error=error)
                time.sleep(_RETRY_SECONDS)
            if once and (not self._folder.waiting or time.monotonic() > progress + 2 * patience):
                for log, why in self._folder.waiting.items():
                    untaken = FaultgraphError(f"{readable(log.name)} isn't taken, since {why}.")
                    yield Watched(log, error=untaken)
                return
            time.sleep(_POLL_SECONDS)

    def _take_away_outdated(self) -> None:
        for log in self._folder.changed():
            name = readable(log.name)
            sha256, unchanged = self._known.pop(name, None), False
            with suppress(OSError):  # it is then taken again
                unchanged = bool(sha256 and self._outputs.shown[name]) and sha256 == _checksum(log)
            if sha256 and unchanged:
                self._done[log] = sha256
                self._folder.done_with(log)
            else:
                self._done.pop(log, None)
                self._outputs.take_away(log.name)
                self._stale = [(its, output) for its, output in self._stale if its != name]

    def _take(self, ready: list[tuple[Path, Stamp]], once: bool) -> Iterator[Watched]:
        """All are stored before any verdict is given: a later one may be of the same serial."""
        waiting = dict(ready)
        try:
            stored, looked = {}, time.monotonic()
            for log in waiting:
                # What one log has undone needn't stand while a long batch is stored.
                if time.monotonic() > looked + _STALE_SECONDS:
                    self._take_away_stale()
                    looked = time.monotonic()
                stored[log] = self._store(log, once)
            self._revise_good_verdicts()
            for log, (watched, sha256) in stored.items():
                watched = self._give_verdicts(watched, waiting[log], sha256)
                del waiting[log]
                yield watched
        finally:
            for log in waiting:
                self._folder.again(log)

    def _store(
        self, log: Path, once: bool, pauses: Sequence[float] = _READ_PAUSES
    ) -> tuple[Watched, str | None]:
        try:
            sha256 = _checksum(log)
            return Watched(log, self._work.store(log)), sha256
        except ServerError:
            raise
        except Exception as error:  # whatever one log does, the line goes on
            dropped = isinstance(error, OSError) or isinstance(error.__cause__, OSError)
            if dropped and pauses:
                time.sleep(pauses[0])
                return self._store(log, once, pauses[1:])
            if dropped and not once:
                self._folder.again(log, _RETRY_SECONDS)
            return Watched(log, error=error), None

    def _give_verdicts(self, watched: Watched, seen: Stamp, sha256: str | None) -> Watched:
        log, outputs, verdicts = watched.log, self._outputs, []
        outputs.take_away(log.name)
        try:
            subjects = self._work.diagnose(watched.added)
            if sha256 and not (log.exists() and stamp(log) == seen):
                return watched  # it has changed meanwhile, and will be taken again
            for subject, (_, digest) in self._work.states(list(subjects)).items():
                if not outputs.bring_back(log.name, subjects[subject], subject, digest):
                    verdict, report = self._work.outputs(subject)
                    said = {"digest": digest} | vars(verdict)
                    outputs.leave(log.name, subjects[subject], subject, said, report)
                    verdicts.append(verdict)
            watched = replace(watched, verdicts=verdicts)
        except (ServerError, OSError):
            raise
        except Exception as error:
            watched = replace(watched, error=error)
        outputs.discard_outdated(log.name)
        if watched.errors:
            outputs.leave_error(log.name, "\n".join(map(str, watched.errors)))
        elif sha256 and outputs.are_written(log.name):
            taken = self._owner, self._out, readable(log.name), sha256
            self._database.write(lambda tx: watched_files.mark_taken(tx, *taken))
            self._done[log] = sha256
        return watched

    def _write_again(self, logs: list[Path]) -> None:
        for name in (readable(log.name) for log in logs):
            for output in list(self._outputs.shown[name].values()):
                verdict, report = self._work.outputs(output.subject)
                self._outputs.rewrite(name, output, vars(verdict), report)

    def _taken(self) -> dict[str, str]:
        return self._database.read(lambda tx: watched_files.taken(tx, self._owner, self._out))

    def _check_store(self) -> None:
        """Someone else may have changed a verdict, or restored a backup that lacks some logs."""
        last_write = self._database.last_write()
        if last_write == self._checked_write:
            return
        taken = self._taken()
        for log, sha256 in list(self._done.items()):
            if taken.get(readable(log.name)) != sha256:
                del self._done[log]
                self._outputs.take_away(log.name)
                self._folder.again(log)
        self._revise_good_verdicts()
        self._checked_write = last_write

    def _revise_good_verdicts(self) -> None:
        """An output says how things stood when it was left, unless that is a stale all-clear."""
        # All go before any is made anew, which takes longer and may fail.
        self._take_away_stale()
        while self._stale:
            log, output = self._stale[-1]
            with suppress(NotFoundError):  # it has been removed meanwhile
                verdict, report = self._work.outputs(output.subject)
                self._outputs.rewrite(log, output, vars(verdict), report)
            self._stale.pop()

    def _take_away_stale(self) -> None:
        good = [
            (log, output)
            for log, outputs in self._outputs.shown.items()
            for output in outputs.values()
            if output.good
        ]
        states = self._work.states(list({output.subject for _, output in good})) if good else {}
        for log, output in good:
            is_good, _ = states.get(output.subject, (False, None))
            if not is_good:
                self._outputs.remove(log, output)
            if not is_good and output.subject in states:
                self._stale.append((log, output))


def _checksum(log: Path) -> str:
    with log.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
