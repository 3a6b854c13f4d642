"""One run's verdict, whole: for a page, a report, a line's controller or a person."""

import datetime
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd

from faultgraph.layout import Row, records
from faultgraph.rudder.browsing import not_diagnosed
from faultgraph.rudder.catalogue import find_rig
from faultgraph.rudder.trends import doubts_of, warning_of
from faultgraph.rudder.units import Followed, follow, follow_around
from faultgraph.store import Store
from faultgraph_cypher.rudder import rigs, views
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, INTERMITTENT, LATE, PASSING, WhyNot
from faultgraph_schema.wording import some

_AS_LISTED = [
    *("run", "unit", "date", "healthy", "verdict", "name", "share", "onset", "course", "causes"),
    *("model", "labels", "score", "label_verdicts", "outside_limits", "outlook", "failed"),
    *("why_not", "own_score"),
]
_WITHHELD = {
    WhyNot.FAILED: "Its unit failed at the end of this run.",
    WhyNot.STAND: "It has moved with the stand.",
    WhyNot.OUTDATED: "Its model isn't current, or is of an earlier release: diagnose it again.",
    WhyNot.LABEL_WITHDRAWN: "A healthy label that the model learned is taken back: train again.",
    WhyNot.LOST_WRITES: "The store has lost writes: enter them again, and acknowledge the loss.",
}
_COURSES = {
    INTERMITTENT: " It comes and goes.",
    LATE: " It begins as the run ends.",
    PASSING: " It ends before the run does.",
}


@dataclass(frozen=True)
class FoundState:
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
    # What withholds it, as `WhyNot`s.
    why_not: list[str]
    verdict: str
    name: str
    action: str
    # Above 1, the run is unlike the healthy ones.
    score: float | None
    # Above 1, it is unlike its unit's earlier runs.
    own_score: float | None
    share: float | None
    onset: int | None
    course: str | None
    also: list[FoundState]
    # These four are as in `tables.RUNS`.
    label_verdicts: list[str]
    outside_limits: list[str]
    outlook: str | None
    failed: bool
    # Of its unit's wear as of this run, as sentences.
    warnings: list[str]
    # The parameters that are wearing, have jumped from the unit's level, or moved with the stand.
    changed: list[str]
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


def list_runs(store: Store, rig: str) -> pd.DataFrame:
    """As `tables.RUNS`, in the order added, with a `verdict` where a run has been diagnosed."""
    found = find_rig(store, rig)
    return store.database.read(lambda tx: follow(tx, found)).runs


def verdict(store: Store, rig: str, run: str) -> RunVerdict:
    """By the current model or, until that has diagnosed the run, by the latest that did."""

    def read(tx: Transaction) -> RunVerdict:
        return verdict_of(tx, follow_around(tx, rigs.require_rig(tx, rig), [run]), run)

    return store.database.read(read)


def verdict_of(tx: Transaction, followed: Followed, run: str) -> RunVerdict:
    """Of one of the runs that were followed."""
    ordered = followed.ordered[followed.ordered["run"] == run].dropna(subset="verdict")
    if ordered.empty:
        raise not_diagnosed(run)
    [row], stored = records(ordered), followed.stored[run]

    def state(label: str, onset: int | None) -> FoundState:
        meaning = followed.rig.description.meaning(label)
        return FoundState(label, meaning.name, meaning.action, onset)

    main = state(row["verdict"], row["onset"])
    also = [state(*pair) for pair in zip_longest(row["also"], row["also_onsets"])]
    moving, jumped = [], []
    for service in followed.services:
        for place in np.flatnonzero(service.runs["run"] == run):
            moving, jumped = service.moving(int(place)), service.jumped(int(place))
    wearing = [parameter["parameter"] for parameter in moving]
    changed = [*wearing, *jumped, *followed.drift.parameters.get(run, ())]
    row["causes"] = [*row["causes"], *doubts_of(ordered)]
    confirmations = followed.confirmations
    return RunVerdict(
        rig=followed.rig.name,
        moments=len(stored),
        action=main.action,
        also=also,
        warnings=[*followed.drift.in_words([run]), *map(warning_of, moving)],
        changed=list(dict.fromkeys(changed)),
        summary=_summary(row, main, also, wearing, jumped),
        is_current=any(it.current and it.name == row["model"] for it in followed.models),
        drivers=views.read_drivers(tx, stored, row["model"], None),
        broken_relations=views.read_broken(tx, stored, row["model"]),
        confirmations=confirmations[confirmations["run"] == run].reset_index(drop=True),
        **{name: row[name] for name in _AS_LISTED},
    )


def _summary(
    row: Row, main: FoundState, also: list[FoundState], wearing: list[str], jumped: list[str]
) -> str:
    extent = "" if row["share"] is None else f" in {row['share']:.0%} of {row['moments']:,} moments"
    said = [f"{_named(main)}{extent}{_since(main)}.{_COURSES.get(row['course'], '')}"]
    said += [f"Also {_named(it)}{_since(it)}." for it in also]
    against = [*row["outside_limits"]]
    if wearing:
        against.append(f"Its unit has a warning of wear, in {some(wearing, 3)}.")
    elif jumped:
        against.append(f"It is unlike its unit's earlier runs, in {some(jumped, 3)}.")
    against += [_WITHHELD[reason] for reason in row["why_not"] if reason in _WITHHELD]
    if against and main.onset is None and row["verdict"] != INCONCLUSIVE:
        return " ".join([*against, f"By itself, the run looks like {said[0]}"])
    return " ".join(said + against)


def _named(it: FoundState) -> str:
    return it.state if it.name == it.state else f"{it.name} ({it.state})"


def _since(it: FoundState) -> str:
    return "" if it.onset is None else f", from moment {it.onset}"
