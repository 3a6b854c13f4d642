"""Storing a rig's files."""

import datetime
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from faultgraph.rudder.catalogue import find_rig, in_batches
from faultgraph.rudder.description import as_it_would_be, broken_limits, record_limits
from faultgraph.rudder.events import keep_failures
from faultgraph.rudder.services import AHEAD
from faultgraph.rudder.units import record_units
from faultgraph.store import Store, attempt_each
from faultgraph_cypher.rudder import events, rigs, runs
from faultgraph_cypher.rudder import units as unit_store
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.transaction import Transaction
from faultgraph_ingestion.rudder.reading import read_source
from faultgraph_ingestion.rudder.recordings import RigFile
from faultgraph_ingestion.rudder.sources import Files, Source, find_sources
from faultgraph_schema.errors import ConflictError, FaultgraphError, InputError, Remedy
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.recording import Recording, RecordingOptions
from faultgraph_schema.tables import table

T = TypeVar("T")

STORED, UNCHANGED, LABELLED, REPLACED = "stored", "already stored", "labels stored", "replaced"
NEW = "new"
# Hears of each file that is refused.
Refused = Callable[[FaultgraphError], object]
_MOST_DOUBTS = 10
_RENAME = Remedy("Give it another name to keep both", "name")


class Overwrite(Enum):
    """Which stored runs a file may take the place of."""

    NONE = auto()
    # Those that it begins with.
    GROWN = auto()
    ALL = auto()

    @classmethod
    def of(cls, replace: bool) -> "Overwrite":
        return cls.ALL if replace else cls.NONE


@dataclass(frozen=True, eq=False)
class RunFiling:
    """What storing one run does."""

    read: Recording
    # The stored run of that name.
    old: runs.RigRun | None
    status: str
    # Those that the run then has.
    labels: list[str]

    @property
    def changes(self) -> list[tuple[str, datetime.datetime | None]]:
        """Each unit whose other runs must be judged again, from a date or wholly."""
        if self.status == UNCHANGED or (self.status == STORED and self.read.date is None):
            return []
        return [(run.unit or "", run.date) for run in (self.read, self.old) if run is not None]


@dataclass(frozen=True, eq=False)
class StoredFiles:
    files: list[list[RunFiling]]

    @property
    def runs(self) -> list[RunFiling]:
        return [run for file in self.files for run in file]

    @property
    def units(self) -> set[str]:
        """Those that gained a run, or lost one that was replaced or given a unit."""
        return {run.unit or "" for it in self.runs for run in (it.read, it.old) if run is not None}


@dataclass(frozen=True, eq=False)
class Preview:
    """How files would be read."""

    # As `tables.ROLES` and `tables.ADDED_RUNS`.
    columns: pd.DataFrame
    runs: pd.DataFrame
    # Rows that hold no data, and why.
    skipped: dict[int, str]
    # What follows from the columns that they lack, and what is doubtful.
    remarks: list[str]


def preview(
    store: Store,
    rig: str,
    file: Files,
    *,
    description: str | Path | None = None,
    replace: bool = False,
    on_refused: Refused | None = None,
    **options: Any,
) -> Preview:
    """Read as `add` would, and store nothing. `description` is a rig.toml that isn't loaded yet."""
    found = as_it_would_be(store, rig, description) if description else find_rig(store, rig)
    reading, refused = _Reading(found, RecordingOptions(**options)), list[FaultgraphError]()
    statuses: list[str] = []
    overwrite = Overwrite.of(replace)

    def check(source: Source) -> RigFile:
        read = reading.read(source)
        plan = store.database.read(lambda tx: _plan(tx, reading.rig, read.recordings, overwrite))
        statuses.extend(NEW if it.status == STORED else it.status for it in plan)
        return read

    outcomes = [it for _, it in attempt_each(reading.sources(file), check, store.progress)]
    read = _good(outcomes, on_refused or refused.append)
    raise_first(refused)
    summaries = [_summary(run) for it in read for run in it.recordings]
    roles = {column: role for it in read for column, role in it.roles.items()}
    return Preview(
        table(tables.ROLES, {"column": list(roles), "role": list(roles.values())}),
        table(tables.ADDED_RUNS, summaries).assign(status=statuses),
        {row: why for it in read for row, why in it.skipped.items()},
        list(dict.fromkeys(remark for it in read for remark in it.remarks)),
    )


def add(
    store: Store,
    rig: str,
    files: Files,
    *,
    replace: bool = False,
    on_refused: Refused | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Store the runs of files, folders or DataFrames, and list them as `tables.ADDED_RUNS`.

    `options` are those of `RecordingOptions`. Without `replace`, a stored run changes only
    to gain labels. A bad file is left out whole, and doesn't stop the others: its error goes to
    `on_refused` or, without that, is raised at the end.
    """
    refused: list[FaultgraphError] = []
    found, read_as = find_rig(store, rig), RecordingOptions(**options)
    stored = store_files(
        store, found, files, read_as, Overwrite.of(replace), on_refused or refused.append
    )
    if stored.files:
        store.database.write(lambda tx: record_units(tx, rigs.lock_rig(tx, rig), stored.units))
    raise_first(refused)
    rows = [_summary(it.read) | {"status": it.status} for it in stored.runs]
    return table(tables.ADDED_RUNS, rows)


def raise_first(refused: list[FaultgraphError]) -> None:
    for other in refused[1:]:
        refused[0].add_note(f"Also refused: {other}")
    if refused:
        raise refused[0]


def store_files(
    store: Store,
    rig: Rig,
    files: Files,
    options: RecordingOptions,
    overwrite: Overwrite,
    refused: Refused,
) -> StoredFiles:
    """Store the good files. The caller then records the units that they touched."""
    reading = _Reading(rig, options)

    def keep(source: Source) -> list[RunFiling]:
        read = reading.read(source)
        for row, why in read.skipped.items():
            store.progress(f"{source}: row {row} {why}, and is left out.")
        for remark in read.remarks:
            store.progress(f"{source}: {remark}.")
        batches = in_batches(read.recordings)
        if len(batches) > 1:  # a conflict in the last must refuse the first too
            store.database.read(lambda tx: _plan(tx, reading.rig, read.recordings, overwrite))
        filed: list[RunFiling] = []
        for batch in batches:
            plan, of_failures = store.database.write(partial(_store, reading.rig, batch, overwrite))
            filed += plan
            for sentence in of_failures:
                store.progress(sentence)
            if len(batches) > 1:
                store.progress("Storing", len(filed) / len(read.recordings))
        return filed

    attempts = attempt_each(reading.sources(files), keep, store.progress, "Storing files")
    return StoredFiles(_good((outcome for _, outcome in attempts), refused))


def _good(outcomes: Iterable[T | FaultgraphError], refused: Refused) -> list[T]:
    good = []
    for outcome in outcomes:
        if isinstance(outcome, FaultgraphError):
            refused(outcome)
        else:
            good.append(outcome)
    return good


class _Reading:
    """Files read one after another. The first good one settles what the patterns mean."""

    def __init__(self, rig: Rig, options: RecordingOptions) -> None:
        label = options.label and rig.description.label_meant(options.label)
        self.rig, self._options = rig, replace(options, label=label)
        self._source_of: dict[str, Source] = {}

    def sources(self, files: Files) -> list[Source]:
        found = find_sources(
            files,
            run_per_folder=self.rig.description.cycle_per_file or self._options.side_by_side,
            by_folder=self._options.label_from_folder,
        )
        if not found:
            raise FaultgraphError("There is no table among the files given.")
        if self._options.name is not None and len(found) > 1:
            raise FaultgraphError("A name can be given for one file at a time.")
        return found

    def read(self, source: Source) -> RigFile:
        read = read_source(source, self.rig.description, self.rig.signals, self._options)
        for run in read.recordings:
            if run.name in self._source_of:
                problem = f"the run '{run.name}' is also in {self._source_of[run.name]}"
                raise InputError(problem, _RENAME, file=str(source))
        read = replace(read, recordings=[self._with_labels_meant(run) for run in read.recordings])
        remarks = [remark for run in read.recordings for remark in self._doubts(run)]
        self._source_of |= {run.name: source for run in read.recordings}
        self.rig = replace(self.rig, signals=read.signals)
        return replace(read, remarks=[*read.remarks, *remarks[:_MOST_DOUBTS]])

    def _with_labels_meant(self, run: Recording) -> Recording:
        meant = {label: self.rig.description.label_meant(label) for label in set(run.labels)}
        return replace(run, labels=[meant[label] for label in run.labels])

    def _doubts(self, run: Recording) -> list[str]:
        said = [
            f"in the run '{run.name}', {it.rstrip('.')}" for _, it in broken_limits(self.rig, run)
        ]
        if run.date and run.date > pd.Timestamp.now("UTC") + AHEAD:
            said.append(
                f"the run '{run.name}' is dated {run.date:%Y-%m-%d}, which is in the future"
            )
        return said


def _summary(read: Recording) -> dict[str, Any]:
    return {
        "run": read.name,
        "file": read.file,
        "moments": len(read),
        "labelled": sum(map(bool, read.labels)),
        "labels": sorted(filter(None, set(read.labels))),
        "gaps": int(read.parameters.isna().to_numpy().sum()),
        "unit": read.unit,
        "date": read.date,
    }


def _change(
    tx: Transaction, old: runs.RigRun | None, read: Recording, overwrite: Overwrite
) -> tuple[str, list[str]]:
    if old is None:
        return STORED, read.labels
    if old.fingerprint != read.fingerprint:
        has_grown = read.fingerprint_until(len(old)) == old.fingerprint
        if not (overwrite is Overwrite.ALL or (overwrite is Overwrite.GROWN and has_grown)):
            raise ConflictError(
                f"{read.file}: a run '{read.name}' is stored with other measurements.",
                _RENAME,
                Remedy("Or overwrite it", "replace"),
            )
        if len(events.holding(tx, [old])):
            raise ConflictError(
                f"The run '{read.name}' has confirmations, which replacing it would lose. They "
                "must be withdrawn first.",
                _RENAME,
            )
        return REPLACED, read.labels
    if not any(read.labels):
        return UNCHANGED, read.labels
    before = runs.read_labels(tx, old)
    after = [new or kept for new, kept in zip(read.labels, before, strict=True)]
    if overwrite is not Overwrite.ALL and any(
        kept not in ("", new) for new, kept in zip(after, before, strict=True)
    ):
        raise ConflictError(
            f"{read.file}: the run '{read.name}' is stored with other labels.",
            Remedy("Take this file's", "replace"),
        )
    return UNCHANGED if after == before else LABELLED, after


def _plan(
    tx: Transaction, rig: Rig, recordings: list[Recording], overwrite: Overwrite
) -> list[RunFiling]:
    stored = runs.find_runs(tx, rig, [read.name for read in recordings])
    pairs = [(read, stored.get(read.name)) for read in recordings]
    return [RunFiling(read, old, *_change(tx, old, read, overwrite)) for read, old in pairs]


def _store(
    rig: Rig, recordings: list[Recording], overwrite: Overwrite, tx: Transaction
) -> tuple[list[RunFiling], list[str]]:
    """What became of each run, and of any failure at the end of one that was replaced."""
    now = rigs.lock_rig(tx, rig.name)
    if now.description != rig.description or now.signals not in (None, rig.signals):
        raise ConflictError(f"The rig '{rig.name}' changed meanwhile. Repeat the command.")
    if now.signals is None:
        rigs.settle_signals(tx, rig)
    plan = _plan(tx, rig, recordings, overwrite)
    is_replacing = any(filing.status == REPLACED for filing in plan)
    before = runs.list_runs(tx, rig) if is_replacing else []
    for filing in plan:
        run = runs.run_of(rig, filing.read)
        if filing.status == LABELLED:
            runs.relabel(tx, run, filing.labels)
            if events.check_learned(tx, rig, run):
                record_units(tx, rig)
        if filing.status in (LABELLED, UNCHANGED):
            runs.complete_run(tx, run)
        if filing.status == REPLACED:
            runs.delete_run(tx, run)
    if fresh := [filing.read for filing in plan if filing.status in (STORED, REPLACED)]:
        runs.create_runs(tx, rig, fresh)
        record_limits(tx, rig, fresh)
    if changes := [change for filing in plan for change in filing.changes]:
        unit_store.outdate(tx, rig, changes)
    return plan, keep_failures(tx, rig, before) if is_replacing else []
