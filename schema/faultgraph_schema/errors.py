"""Errors that a user can fix. The command line prints them as one message and exits 2."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Remedy:
    """A setting that would fix a problem. It is an option of a command, or a field of a page."""

    # A sentence with no full stop, such as "Give the run another name".
    advice: str
    # As the option is named, such as "retest-of".
    setting: str
    value: str | None = None

    def as_option(self) -> str:
        return f"--{self.setting} {self.value}" if self.value else f"--{self.setting}"


def with_remedies(message: str, remedies: Sequence[Remedy], name: Callable[[Remedy], str]) -> str:
    if not remedies:
        return message
    advice = (f"{remedy.advice} ({name(remedy)})." for remedy in remedies)
    return " ".join([f"{message.removesuffix('.')}.", *advice])


class FaultgraphError(Exception):
    """A problem whose message says what went wrong and what to do."""

    def __init__(self, message: str, *remedies: Remedy) -> None:
        self.message, self.remedies = message, remedies
        super().__init__(self.worded(Remedy.as_option))

    def worded(self, name: Callable[[Remedy], str]) -> str:
        """The message and its remedies, with each setting named as the reader would meet it."""
        return with_remedies(self.message, self.remedies, name)


class InputError(FaultgraphError):
    """A file can't be read. `row` counts from 1, as the user's editor shows it."""

    # Each serial that a tester's log names, with its test's date and time where those can be told.
    headers: tuple[tuple[str, datetime.date | None, datetime.time | None], ...] = ()

    def __init__(
        self,
        problem: str,
        *remedies: Remedy,
        file: str,
        row: int | None = None,
        column: str | None = None,
    ) -> None:
        self.problem, self.file, self.row, self.column = problem, file, row, column
        place = [file]
        if row is not None:
            place.append(f"row {row}")
        if column is not None:
            place.append(f"column '{column}'")
        super().__init__(f"{', '.join(place)}: {problem}", *remedies)

    @property
    def serials(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(serial for serial, _, _ in self.headers))


class UnreadableError(InputError):
    """A file is past a limit, or of a kind that isn't read, so no other reader need try it."""


class NotFoundError(FaultgraphError):
    """The workspace holds nothing under that name."""


class ConflictError(FaultgraphError):
    """The request would overwrite or contradict what is stored."""


class QueryError(FaultgraphError):
    """A user's Cypher is wrong, or isn't allowed."""


class ServerError(FaultgraphError):
    """Neo4j can't be fetched, started, reached or written to."""


class StoreVersionError(FaultgraphError):
    """The store was written by a newer release."""
