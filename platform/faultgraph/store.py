"""What all workflows share: the store that they take first, and going on past a bad file."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from faultgraph_cypher.database import Database
from faultgraph_schema.errors import ConflictError, FaultgraphError, InputError, NotFoundError
from faultgraph_schema.progress import Progress, silent

Item = TypeVar("Item")
Done = TypeVar("Done")

# What is one input's own fault. A server that has gone would fail the rest too, so it ends a batch.
REFUSALS = (InputError, ConflictError, NotFoundError)


@dataclass(frozen=True, eq=False)
class Store:
    """The database, and where to say how far the work has come."""

    database: Database
    progress: Progress
    # True for a private server that has never run. Asking doesn't start it.
    is_new: Callable[[], bool] = lambda: False


def attempt_each(
    items: Sequence[Item],
    work: Callable[[Item], Done],
    progress: Progress = silent,
    doing: str = "Reading",
) -> Iterator[tuple[Item, Done | FaultgraphError]]:
    """Yield each item with what `work` made of it, or with the error that refused it."""
    for done, item in enumerate(items, 1):
        outcome: Done | FaultgraphError
        try:
            outcome = work(item)
        except REFUSALS as error:
            outcome = error
        yield item, outcome
        if len(items) > 1:
            progress(doing, done / len(items))
