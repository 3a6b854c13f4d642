"""Describing a rig, and storing its files."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from faultgraph.rudder.batches import in_batches
from faultgraph.rudder.catalogue import Catalogue
from faultgraph_cypher import model_store
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.rudder import confirmations, rigs, runs
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_ingestion.rudder.description import read_description
from faultgraph_ingestion.rudder.recordings import RigFile, read_rig_file
from faultgraph_ingestion.tables import table_files
from faultgraph_schema.errors import ConflictError, FaultgraphError, InputError
from faultgraph_schema.rudder.recording import Recording
from faultgraph_schema.rudder.rig import RigDescription, check_name

Paths = Iterable[str | Path] | str | Path

STORED, UNCHANGED, LABELLED, REPLACED = "stored", "already stored", "labels stored", "replaced"


@dataclass(frozen=True, eq=False)
class Preview:
    """How a file would be read."""

    # `column` and `role`.
    columns: pd.DataFrame
    # `run`, `file`, `moments`, `labelled`, `labels` and `gaps`.
    runs: pd.DataFrame
    # Rows that hold no data, and why.
    skipped: dict[int, str]
    # What follows from the columns that it lacks.
    remarks: list[str]


class Importing(Catalogue):
    def load(self, rig: str, path: str | Path) -> RigDescription:
        """Store a `rig.toml`. It can be changed until the rig has runs."""
        new = Rig(check_name(rig, "A rig's name"), read_description(Path(path)))

        def save(tx: Transaction) -> None:
            tx.lock(new.key)
            old = rigs.find_rig(tx, rig)
            if old and old.description == new.description:
                return
            if old and (runs.list_runs(tx, old) or model_store.list_models(tx, old.key)):
                raise ConflictError(
                    f"The rig '{rig}' has runs or models under another description. Give this one "
                    "a new name, or remove the rig first with `faultgraph rudder remove`."
                )
            rigs.save_rig(tx, new)

        self._database.write(save)
        return new.description

    def preview(self, rig: str, file: str | Path, *, name: str | None = None) -> Preview:
        """Read a file and store nothing."""
        found = self._rig(rig)
        read = read_rig_file(Path(file), found.description, found.signals, name)
        roles = pd.DataFrame(read.roles.items(), columns=["column", "role"])
        return Preview(roles, _summary(read.recordings), read.skipped, read.remarks)

    def add(
        self, rig: str, files: Paths, *, name: str | None = None, replace: bool = False
    ) -> pd.DataFrame:
        """Store the runs of files or folders, and give a row for each with its `status`.

        Nothing is stored unless every file is good. `name` names a file's run, or prefixes its
        runs. Without `replace`, a stored run is never changed, except to gain labels.
        """
        read, statuses = self._add(rig, files, name, replace)
        recordings = [recording for file in read for recording in file.recordings]
        return _summary(recordings).assign(status=statuses)

    def _add(
        self, rig: str, files: Paths, name: str | None, overwrite: bool
    ) -> tuple[list[RigFile], list[str]]:
        found, read = self._read_files(self._rig(rig), files, name)
        recordings = [recording for file in read for recording in file.recordings]
        self._database.read(lambda tx: _plan(tx, found, recordings, overwrite))
        statuses: list[str] = []
        for batch in in_batches(recordings):
            self._progress("Storing", len(statuses) / len(recordings))
            statuses += self._database.write(partial(_store, found, batch, overwrite))
        self._progress("Storing", 1)
        return read, statuses

    def _read_files(self, rig: Rig, files: Paths, name: str | None) -> tuple[Rig, list[RigFile]]:
        given = [Path(file) for file in ([files] if isinstance(files, str | Path) else files)]
        paths = [file for path in given for file in table_files(path)]
        if not paths:
            raise FaultgraphError("There is no table among the files given.")
        if name is not None and len(paths) > 1:
            raise FaultgraphError("A name can be given for one file at a time.")
        name = None if name is None else check_name(name, "A run's name")
        read: list[RigFile] = []
        source: dict[str, Path] = {}
        for path in paths:
            read.append(read_rig_file(path, rig.description, rig.signals, name))
            rig = replace(rig, signals=read[-1].signals)
            for row, why in read[-1].skipped.items():
                self._progress(f"{path}: row {row} {why}, and is left out.")
            for remark in read[-1].remarks:
                self._progress(f"{path}: {remark}.")
            for run in read[-1].recordings:
                if run.name in source:
                    problem = f"the run '{run.name}' is also in {source[run.name]}"
                    raise InputError(f"{problem}; add one of them with --name", file=str(path))
                source[run.name] = path
        return rig, read


def _summary(recordings: list[Recording]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "run": read.name,
            "file": read.file,
            "moments": len(read),
            "labelled": sum(map(bool, read.labels)),
            "labels": sorted(filter(None, set(read.labels))),
            "gaps": int(read.parameters.isna().to_numpy().sum()),
        }
        for read in recordings
    )


def _plan(
    tx: Transaction, rig: Rig, recordings: list[Recording], overwrite: bool
) -> list[tuple[str, list[str]]]:
    """What storing each run would do, and the labels that it would then have."""
    stored = runs.find_runs(tx, rig, [read.name for read in recordings])
    return [_change(tx, stored.get(read.name), read, overwrite) for read in recordings]


def _change(
    tx: Transaction, old: runs.Run | None, read: Recording, overwrite: bool
) -> tuple[str, list[str]]:
    if old is None:
        return STORED, read.labels
    if old.fingerprint != read.fingerprint:
        if not overwrite:
            raise ConflictError(
                f"{read.file}: a run '{read.name}' is stored with other measurements. Give --name "
                "to keep both, or --replace to overwrite it."
            )
        if len(confirmations.list_confirmations(tx, [old])):
            raise ConflictError(
                f"The run '{read.name}' has confirmations, which replacing it would lose. Give "
                "--name, or withdraw them first with `faultgraph rudder withdraw`."
            )
        return REPLACED, read.labels
    if not any(read.labels):
        return UNCHANGED, read.labels
    before = runs.read_labels(tx, old)
    after = [new or kept for new, kept in zip(read.labels, before, strict=True)]
    if not overwrite and any(
        kept not in ("", new) for new, kept in zip(after, before, strict=True)
    ):
        raise ConflictError(
            f"{read.file}: the run '{read.name}' is stored with other labels. Give --replace to "
            "take this file's."
        )
    return UNCHANGED if after == before else LABELLED, after


def _store(rig: Rig, recordings: list[Recording], overwrite: bool, tx: Transaction) -> list[str]:
    now = rigs.lock_rig(tx, rig.name)
    if now.description != rig.description or now.signals not in (None, rig.signals):
        raise ConflictError(f"The rig '{rig.name}' changed meanwhile. Repeat the command.")
    rigs.settle_signals(tx, rig)
    plan = _plan(tx, rig, recordings, overwrite)
    fresh = []
    for read, (status, labels) in zip(recordings, plan, strict=True):
        if status == LABELLED:
            runs.relabel(tx, runs.run_of(rig, read), labels)
        if status == REPLACED:
            runs.delete_run(tx, runs.run_of(rig, read))
        if status in (STORED, REPLACED):
            fresh.append(read)
    runs.create_runs(tx, rig, fresh)
    return [status for status, _ in plan]
