"""One run's verdict, whole: for a page, a report, a line's controller or a person."""

import datetime
from dataclasses import dataclass
from itertools import zip_longest

import pandas as pd

from faultgraph.rudder.browsing import diagnosed
from faultgraph.store import Store
from faultgraph_cypher.rudder import confirmations, relations, views
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder.verdicts import INTERMITTENT, LATE, PASSING

_AS_LISTED = [
    *("run", "unit", "date", "healthy", "verdict", "name", "share", "onset", "course", "causes"),
    *("model", "labels"),
]
_COURSES = {
    INTERMITTENT: " It comes and goes.",
    LATE: " It begins as the run ends.",
    PASSING: " It ends before the run does.",
}


@dataclass(frozen=True)
class State:
    """One thing that a run shows."""

    state: str
    name: str
    action: str
    onset: int | None


@dataclass(frozen=True, eq=False)
class RunVerdict:
    rig: str
    run: str
    unit: str | None
    date: datetime.datetime | None
    moments: int
    # The all-clear: what people found, and where they haven't spoken, the verdict.
    healthy: bool
    verdict: str
    name: str
    action: str
    share: float
    onset: int | None
    course: str | None
    also: list[State]
    # What kept the run from being judged in full.
    causes: list[str]
    # All of the above that matters, in a sentence or two.
    summary: str
    model: str
    is_current: bool
    # From the file.
    labels: list[str]
    # As `tables.DRIVERS` and `tables.BROKEN_RELATIONS`, and the `tables.CONFIRMATIONS` that hold.
    drivers: pd.DataFrame
    broken_relations: pd.DataFrame
    confirmations: pd.DataFrame


def verdict(store: Store, rig: str, run: str) -> RunVerdict:
    """By the current model or, until that has diagnosed the run, by the latest that did."""
    found, stored, model = diagnosed(store, rig, run)

    def state(label: str, onset: int | None) -> State:
        meaning = found.description.meaning(label)
        return State(label, meaning.name, meaning.action, onset)

    def read(tx: Transaction) -> RunVerdict:
        table = views.read_verdicts(tx, found, [stored], model.name).dropna(subset="verdict")
        if table.empty:
            raise NotFoundError(f"The run '{run}' was removed meanwhile.")
        row = table.astype(object).where(table.notna(), None).iloc[0]
        main = state(row["verdict"], row["onset"])
        # A diagnosis of format 1 has no onsets but the first.
        also = [state(*pair) for pair in zip_longest(row["also"], row["also_onsets"])]
        summary = f"{_named(main)} in {row['share']:.0%} of {len(stored):,} moments{_since(main)}."
        summary += _COURSES.get(row["course"], "")
        summary += "".join(f" Also {_named(it)}{_since(it)}." for it in also)
        return RunVerdict(
            rig=rig,
            moments=len(stored),
            action=main.action,
            also=also,
            summary=summary,
            is_current=model.current,
            drivers=views.read_drivers(tx, stored, model.name, None),
            broken_relations=relations.read_broken(tx, stored, model.name),
            confirmations=confirmations.holding(tx, [stored]),
            **row[_AS_LISTED].to_dict(),
        )

    return store.database.read(read)


def _named(it: State) -> str:
    return it.state if it.name == it.state else f"{it.name} ({it.state})"


def _since(it: State) -> str:
    return "" if it.onset is None else f", from moment {it.onset}"
