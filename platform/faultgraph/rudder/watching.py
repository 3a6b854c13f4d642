"""`rudder watch`: each file that a rig saves in a folder gets its runs' verdicts and reports."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faultgraph.json_text import json_text
from faultgraph.rudder.catalogue import find_rig
from faultgraph.rudder.diagnosis import diagnose, diagnose_pending
from faultgraph.rudder.intake import Overwrite, raise_first, store_files
from faultgraph.rudder.report import report_of
from faultgraph.rudder.training import rig_and_model
from faultgraph.rudder.units import Followed, follow, record_units, units_of
from faultgraph.rudder.verdicts import RunVerdict
from faultgraph.store import Store
from faultgraph.watching.loop import Watch, Watched, out_folder
from faultgraph_cypher.rudder import rigs, runs
from faultgraph_cypher.transaction import Transaction
from faultgraph_ingestion.rudder.sources import is_recording
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.recording import RecordingOptions
from faultgraph_schema.rudder.verdicts import WhyNot


@dataclass(frozen=True)
class AddedRun:
    run: str
    status: str
    # Those that its file touched.
    units: set[str]
    # A file is refused whole, so a run has no error of its own.
    error: None = None


def watch(
    store: Store,
    rig: str,
    folder: str | Path,
    out: str | Path | None = None,
    *,
    once: bool = False,
    settle: float = 1.0,
    **options: Any,
) -> Iterator[Watched]:
    """Yield what became of each file, for ever or, with `once`, until those there are done.

    `options` are those of `RecordingOptions`.
    """
    found, folder = find_rig(store, rig), Path(folder)
    if found.description.cycle_per_file:
        raise FaultgraphError(
            f"A run of '{rig}' is a folder of cycles, and nothing says when it is complete. "
            "Give each folder to `faultgraph rudder diagnose`."
        )
    out = out_folder(folder, out)
    work = _Recordings(store, rig, RecordingOptions(**options))
    watching = Watch(work, store.database, found.key, folder, out, settle)
    rig_and_model(store, rig)  # it may train, so stale verdicts go first
    store.progress(f"Watching {folder}. Verdicts go to {out}.")
    yield from watching.run(once=once)


@dataclass
class _Recordings:
    rudder: Store
    rig: str
    options: RecordingOptions

    def is_good(self, said: Mapping[str, Any]) -> bool:
        return bool(said["healthy"])

    def is_log(self, file: Path) -> bool:
        return is_recording(file)

    def store(self, log: Path) -> list[AddedRun]:
        rig, refused = find_rig(self.rudder, self.rig), list[FaultgraphError]()
        stored = store_files(self.rudder, rig, log, self.options, Overwrite.GROWN, refused.append)
        raise_first(refused)
        units = stored.units
        return [AddedRun(filing.read.name, filing.status, units) for filing in stored.runs]

    def diagnose(self, added: Sequence[AddedRun]) -> dict[str, str | None]:
        database, names = self.rudder.database, [one.run for one in added]
        if names:
            rig, model = rig_and_model(self.rudder, self.rig)
            asked = database.read(lambda tx: runs.require_runs(tx, rig, names))
            diagnose_pending(self.rudder, rig, model, asked)
            database.write(lambda tx: record_units(tx, rigs.lock_rig(tx, self.rig), added[0].units))
        return {name: name if len(names) > 1 else None for name in names}

    def states(self, subjects: list[str]) -> Mapping[str, tuple[bool, str]]:
        def read(tx: Transaction) -> Followed:
            rig = rigs.require_rig(tx, self.rig)
            return follow(tx, rig, units_of(list(runs.find_runs(tx, rig, subjects).values())))

        followed = self.rudder.database.read(read)
        outdated = [run for run in subjects if WhyNot.OUTDATED in followed.why_not.get(run, ())]
        if outdated and any(model.current for model in followed.models):
            # A new model has its say before an all-clear is taken away.
            diagnose(self.rudder, self.rig, runs=outdated)
            followed = self.rudder.database.read(read)
        listed = followed.runs.dropna(subset="verdict")
        return {
            run["run"]: (run["healthy"], hashlib.sha256(json_text(run).encode()).hexdigest())
            for run in listed[listed["run"].isin(subjects)].to_dict("records")
        }

    def outputs(self, subject: str) -> tuple[RunVerdict, str]:
        [verdict], page = self.rudder.database.read(lambda tx: report_of(tx, self.rig, [subject]))
        return verdict, page
