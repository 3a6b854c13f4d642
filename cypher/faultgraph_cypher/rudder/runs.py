"""A rig's runs and their raw moments, which are stored once however many models there are."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any

from faultgraph_cypher.database import Transaction, records
from faultgraph_cypher.keys import key
from faultgraph_cypher.rudder.properties import property_names
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.statements import statements_beside
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.rudder.moments import UNLABELLED
from faultgraph_schema.rudder.recording import Recording

_CYPHER = statements_beside(__file__)
_MOMENTS_AT_ONCE = 2000


@dataclass(frozen=True)
class Run:
    key: str
    name: str
    file: str
    unit: str | None
    moments: int
    fingerprint: str

    def __len__(self) -> int:
        return self.moments


def run_key(rig: Rig, name: str) -> str:
    return key("rig", rig.name, "run", name)


def run_of(rig: Rig, read: Recording) -> Run:
    key = run_key(rig, read.name)
    return Run(key, read.name, read.file, read.unit, len(read), read.fingerprint)


def create_runs(tx: Transaction, rig: Rig, recordings: Sequence[Recording]) -> None:
    runs = [asdict(run_of(rig, read)) | {"labels": _distinct(read.labels)} for read in recordings]
    tx.run(_CYPHER["create"], rig=rig.key, runs=runs)
    rows = (row for read in recordings for row in _moment_rows(rig, read))
    while batch := list(islice(rows, _MOMENTS_AT_ONCE)):
        tx.run(_CYPHER["create_moments"], rows=batch)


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


def list_runs(tx: Transaction, rig: Rig) -> list[Run]:
    """In the order that they were added."""
    return [Run(**row["run"]) for row in tx.run(_CYPHER["list"], rig=rig.key)]


def find_runs(tx: Transaction, rig: Rig, names: Iterable[str]) -> dict[str, Run]:
    found = tx.run(_CYPHER["find"], keys=[run_key(rig, name) for name in names])
    return {row["run"]["name"]: Run(**row["run"]) for row in found}


def require_runs(tx: Transaction, rig: Rig, names: Sequence[str]) -> list[Run]:
    found = find_runs(tx, rig, names)
    for name in names:
        if name not in found:
            raise NotFoundError(
                f"The rig '{rig.name}' has no run '{name}'. See `faultgraph rudder list RIG`."
            )
    return [found[name] for name in names]


def require_run(tx: Transaction, rig: Rig, name: str) -> Run:
    return require_runs(tx, rig, [name])[0]


def still_stored(tx: Transaction, rig: Rig, runs: Sequence[Run]) -> list[Run]:
    """Those that another command hasn't removed or replaced since they were read."""
    now = find_runs(tx, rig, [run.name for run in runs])
    return [run for run in runs if now.get(run.name) == run]


def read_labels(tx: Transaction, run: Run) -> list[str]:
    return tx.value(_CYPHER["labels"], run=run.key)


def relabel(tx: Transaction, run: Run, labels: list[str]) -> None:
    tx.run(_CYPHER["relabel"], run=run.key, labels=labels, distinct=_distinct(labels))


def delete_run(tx: Transaction, run: Run) -> None:
    tx.run(_CYPHER["delete"], run=run.key)
