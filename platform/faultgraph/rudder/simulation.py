"""The simulated rudder: its files, and its part of `faultgraph demo`."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from faultgraph.exports import csv_text, whole_file
from faultgraph.rudder import catalogue, description, events, intake, models, training, verdicts
from faultgraph.rudder.diagnosis import Diagnosed, diagnose
from faultgraph.store import Store
from faultgraph_ingestion.rudder import simulator
from faultgraph_schema.errors import ConflictError, Remedy

DEMO_RIG = "demo-rudder"
# Of the demo's units that wear out. The last still has some runs left.
_LIVES, _RUNS_LEFT = (12, 16, 13, 18, 15, 14), 3


@dataclass(frozen=True)
class SimulatedFiles:
    description: Path
    # Labelled runs, and ten runs of another unit without labels, whose labels are in `truth`.
    runs: Path
    new: Path
    truth: Path


def simulate(
    folder: str | Path,
    *,
    runs: int = 200,
    moments: int = 100,
    seed: int = 0,
    replace: bool = False,
) -> SimulatedFiles:
    """Needs no database. `moments` is the length of each run."""
    names = "rig.toml", "runs.csv", "new.csv", "new-truth.csv"
    files = SimulatedFiles(*(Path(folder) / name for name in names))
    for path in vars(files).values():
        if path.exists() and not replace:
            raise ConflictError(
                f"{path} exists.", Remedy("Choose another folder, or overwrite it", "replace")
            )
    known = simulator.simulate(runs, moments, seed)
    new = simulator.simulate(len(simulator.LABELS), moments, seed, series="new")
    texts = map(csv_text, (known, new.drop(columns="fault"), new[["run", "time_s", "fault"]]))
    for path, text in zip(
        vars(files).values(), [simulator.description_text(), *texts], strict=True
    ):
        with whole_file(path) as stream:
            stream.write(text.encode())
    return files


def demo(store: Store, *, runs: int = 80, moments: int = 20) -> Diagnosed:
    """Train on simulated rudders, and diagnose a new one and each other's latest run. The first
    ones were repaired, five wore out, and one is wearing. Repeating it adds nothing."""
    if DEMO_RIG in set(catalogue.list_rigs(store)["rig"]):
        names = verdicts.list_runs(store, DEMO_RIG)["run"]
        if new := names[names.str.startswith("new")].tolist():
            return diagnose(store, DEMO_RIG, runs=new)
    sound = simulator.simulate(runs, moments, faults=False).drop(columns="fault")
    # A unit's fourth run has the load of its first.
    repaired = sound[sound["run"].str.endswith("4")].assign(run=lambda it: it["unit"] + "-repaired")
    worn = simulator.wearing(_LIVES, moments).drop(columns="fault")
    *failed, wearing = worn["unit"].unique()
    worn = worn[~worn["run"].isin(worn.loc[worn["unit"] == wearing, "run"].unique()[-_RUNS_LEFT:])]
    in_service = pd.concat([repaired, worn])
    with tempfile.TemporaryDirectory() as folder:
        files = simulate(folder, runs=runs, moments=moments)
        description.load(store, DEMO_RIG, files.description)
        intake.add(store, DEMO_RIG, files.runs, replace=True)
        intake.add(store, DEMO_RIG, in_service, replace=True)
        events.failed(store, DEMO_RIG, failed, by="demo")
        if models.list_models(store, DEMO_RIG).empty:
            training.train(store, DEMO_RIG)
        diagnose(store, DEMO_RIG, runs=in_service.drop_duplicates("unit", keep="last")["run"])
        return diagnose(store, DEMO_RIG, files.new)
