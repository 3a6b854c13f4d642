"""Errors that a user can mend. The command line prints them as one message and exits 2."""


class FaultgraphError(Exception):
    """A problem whose message says what went wrong and what to do."""


class InputError(FaultgraphError):
    """A file can't be read. `row` counts from 1, as the user's editor shows it."""

    def __init__(
        self, problem: str, *, file: str, row: int | None = None, column: str | None = None
    ) -> None:
        self.problem, self.file, self.row, self.column = problem, file, row, column
        place = [file]
        if row is not None:
            place.append(f"row {row}")
        if column is not None:
            place.append(f"column '{column}'")
        super().__init__(f"{', '.join(place)}: {problem}")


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
