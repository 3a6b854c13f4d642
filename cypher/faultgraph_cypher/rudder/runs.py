"""A rig's runs and their raw moments, which are stored once however many models there are."""

import datetime
from collections import ChainMap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

import pandas as pd

from faultgraph_cypher.keys import key
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder.moments import UNLABELLED
from faultgraph_schema.rudder.recording import Recording
from faultgraph_schema.rudder.verdicts import WhyNot

_CYPHER = statements_beside(__file__)
_MOMENTS_AT_ONCE = 2000
_EPOCH = datetime.datetime.fromtimestamp(0, datetime.UTC)
# Users' columns become properties under their own names, but for these.
_OURS = frozenset({"key", "name", "locked", "moment", "subsystem", "time", "label", "rows"})


@dataclass(frozen=True)
class RigRun:
    key: str
    name: str
    # A run that comes in another file, or is moved to another unit, is still the same run.
    file: str = field(compare=False)
    unit: str | None = field(compare=False)
    moments: int
    fingerprint: str
    date: datetime.datetime | None = field(compare=False)

    def __len__(self) -> int:
        return self.moments


def run_key(rig: Rig, name: str) -> str:
    return key("rig", rig.name, "run", name)


def run_of(rig: Rig, read: Recording) -> RigRun:
    key = run_key(rig, read.name)
    return RigRun(key, read.name, read.file, read.unit, len(read), read.fingerprint, read.date)


def create_runs(tx: Transaction, rig: Rig, recordings: Sequence[Recording]) -> None:
    runs = [_properties(rig, read) for read in recordings]
    tx.run(_CYPHER["create"], rig=rig.key, runs=runs, why_not=[WhyNot.NOT_DIAGNOSED.value])
    rows = (row for read in recordings for row in _moment_rows(rig, read))
    while batch := list(islice(rows, _MOMENTS_AT_ONCE)):
        tx.run(_CYPHER["create_moments"], rows=batch)


def _properties(rig: Rig, read: Recording) -> dict[str, Any]:
    return asdict(run_of(rig, read)) | {"labels": _distinct(read.labels)}


def regroup_run(tx: Transaction, rig: Rig, read: Recording) -> None:
    """Store the same moments under another description. What hangs on them stays."""
    rows = _moment_rows(rig, read)
    while batch := list(islice(rows, _MOMENTS_AT_ONCE)):
        tx.run(_CYPHER["regroup"], rows=batch)
    known = {name: value for name, value in _properties(rig, read).items() if value is not None}
    tx.run(_CYPHER["restate"], run=known["key"], properties=known)


def read_columns(tx: Transaction, run: RigRun) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each moment: of `time`, `label` and `rows`, and of the user's own columns."""
    found = tx.run(_CYPHER["columns"], run=run.key)
    stored = pd.DataFrame([dict(ChainMap(row["moment"], *row["parts"])) for row in found])
    names = {name: column for name in sorted(stored.columns) if (column := column_name(name))}
    return stored.reindex(columns=["time", "label", "rows"]), stored[list(names)].rename(
        columns=names
    )


def _moment_rows(rig: Rig, read: Recording) -> Iterator[list[Any]]:
    run = run_key(rig, read.name)
    beside = read.conditions.join(read.other)
    beside.columns = property_names(beside.columns)
    extras = records(beside) or [{}] * len(read)
    parts = [
        (subsystem, key(subsystem), property_names(names), rig.layout.columns[subsystem])
        for subsystem, names in rig.layout.subsystems.items()
    ]
    values = read.parameters.to_numpy(object, na_value=None).tolist()
    for place, measured in enumerate(values):
        number = place + 1
        moment = {
            "key": f"{run}/{number}",
            "moment": number,
            "time": read.times[place],
            "label": read.labels[place] or None,
            "rows": read.rows[place],
        }
        subsystems = [
            dict(zip(names, measured[columns], strict=True))
            | {"key": f"{run}/{number}/{part}", "moment": number, "subsystem": subsystem}
            for subsystem, part, names, columns in parts
        ]
        yield [run, moment | extras[place], subsystems]


def _distinct(labels: Iterable[str]) -> list[str]:
    return sorted(set(labels) - {UNLABELLED})


def list_runs(tx: Transaction, rig: Rig) -> list[RigRun]:
    """In the order that they were added."""
    return _runs(tx.run(_CYPHER["list"], rig=rig.key))


def _runs(found: list[dict[str, Any]]) -> list[RigRun]:
    """A run that is being removed may have lost its properties by the time that they are read."""
    whole = [row["run"] for row in found if row["run"]]
    for run in whole:
        if run["date"] is not None:
            run["date"] = _EPOCH + datetime.timedelta(milliseconds=run["date"])
    return [RigRun(**it) for it in whole if None not in (it["key"], it["name"], it["moments"])]


def find_runs(tx: Transaction, rig: Rig, names: Iterable[str]) -> dict[str, RigRun]:
    found = tx.run(_CYPHER["find"], keys=[run_key(rig, name) for name in names])
    return {run.name: run for run in _runs(found)}


def require_runs(tx: Transaction, rig: Rig, names: Sequence[str]) -> list[RigRun]:
    found = find_runs(tx, rig, names)
    for name in names:
        if name not in found:
            raise NotFoundError(
                f"The rig '{rig.name}' has no run '{name}'. See `faultgraph rudder list RIG`."
            )
    return [found[name] for name in names]


def require_run(tx: Transaction, rig: Rig, name: str) -> RigRun:
    return require_runs(tx, rig, [name])[0]


def still_stored(tx: Transaction, rig: Rig, runs: Sequence[RigRun]) -> list[RigRun]:
    """Those that another command hasn't removed or replaced since they were read."""
    now = find_runs(tx, rig, [run.name for run in runs])
    return [now[run.name] for run in runs if now.get(run.name) == run]


def set_outside_limits(tx: Transaction, rig: Rig, broken: dict[str, list[tuple[int, str]]]) -> None:
    """By the run's name: the first moment past each limit that it broke, and a sentence."""
    tx.run(_CYPHER["outside_limits"], rows=[[run_key(rig, n), its] for n, its in broken.items()])


def read_labels(tx: Transaction, run: RigRun) -> list[str]:
    return tx.value(_CYPHER["labels"], run=run.key)


def relabel(tx: Transaction, run: RigRun, labels: list[str]) -> None:
    tx.run(_CYPHER["relabel"], run=run.key, labels=labels, distinct=_distinct(labels))


def delete_run(tx: Transaction, run: RigRun) -> None:
    tx.run(_CYPHER["delete"], run=run.key)


def rename_run(tx: Transaction, rig: Rig, run: RigRun, name: str) -> None:
    tx.run(_CYPHER["rename"], run=run.key, key=run_key(rig, name), name=name)


def place_run(
    tx: Transaction, run: RigRun, unit: str | None, date: datetime.datetime | None
) -> None:
    """None leaves either as it is."""
    tx.run(_CYPHER["place"], run=run.key, unit=unit, date=date)


def complete_run(tx: Transaction, run: RigRun) -> None:
    """Give a stored run the unit and the date that it lacks."""
    if run.unit or run.date:
        tx.run(_CYPHER["complete"], run=run.key, unit=run.unit, date=run.date)


def unused_columns(tx: Transaction, rig: Rig) -> list[str]:
    """The columns that some run has stored beside its parameters."""
    return sorted(filter(None, map(column_name, tx.value(_CYPHER["column_names"], rig=rig.key))))


def property_names(columns: Iterable[str]) -> list[str]:
    """A name that the graph itself uses gets an underscore: a column `key` is stored as `key_`."""
    return [name + "_" if name.rstrip("_") in _OURS else name for name in columns]


def column_name(name: str) -> str | None:
    """The column that a property came from, or None for one of the graph's own."""
    if name.rstrip("_") not in _OURS:
        return name
    return None if name in _OURS else name[:-1]
