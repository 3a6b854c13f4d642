"""`rudder watch`: each file that a rig saves in a folder gets its runs' verdicts and reports."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faultgraph.json_text import json_text
from faultgraph.rudder.catalogue import find_rig
from faultgraph.rudder.diagnosis import diagnose
from faultgraph.rudder.intake import Overwrite, raise_first, store_files
from faultgraph.rudder.report import report
from faultgraph.rudder.training import up_to_date_model
from faultgraph.rudder.verdicts import RunVerdict, list_runs, verdict
from faultgraph.store import Store
from faultgraph.watching.loop import Watch, Watched, out_folder
from faultgraph_ingestion.rudder.sources import recordings_in
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.recording import RecordingOptions


@dataclass(frozen=True)
class AddedRun:
    run: str
    status: str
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
    up_to_date_model(store, found)
    work = _Recordings(store, rig, RecordingOptions(**options))
    watching = Watch(work, store.database, found.key, folder, out, settle)
    store.progress(f"Watching {folder}. Verdicts go to {out}.")
    yield from watching.run(once=once)


@dataclass
class _Recordings:
    rudder: Store
    rig: str
    options: RecordingOptions

    def is_good(self, said: Mapping[str, Any]) -> bool:
        return bool(said["healthy"])

    def files(self, folder: Path) -> list[Path]:
        return recordings_in(folder)

    def store(self, log: Path) -> list[AddedRun]:
        refused: list[FaultgraphError] = []
        files = store_files(
            self.rudder, self.rig, log, self.options, Overwrite.GROWN, refused.append
        )
        raise_first(refused)
        return [AddedRun(run.name, status) for file in files for run, status in file]

    def diagnose(self, added: Sequence[AddedRun]) -> dict[str, str | None]:
        if names := [one.run for one in added]:
            diagnose(self.rudder, self.rig, runs=names)
        return {name: name if len(names) > 1 else None for name in names}

    def states(self, subjects: list[str]) -> Mapping[str, tuple[bool, str]]:
        runs = list_runs(self.rudder, self.rig).dropna(subset="verdict")
        return {
            run["run"]: (run["healthy"], hashlib.sha256(json_text(run).encode()).hexdigest())
            for run in runs[runs["run"].isin(subjects)].to_dict("records")
        }

    def outputs(self, subject: str) -> tuple[RunVerdict, str]:
        return verdict(self.rudder, self.rig, subject), report(self.rudder, self.rig, subject)
