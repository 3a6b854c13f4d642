"""The simulated rudder: its files, and its part of `faultgraph demo`."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from faultgraph.exports import csv_text, whole_file
from faultgraph.rudder import catalogue, description, intake, models, training, verdicts
from faultgraph.rudder.diagnosis import Diagnosed, diagnose
from faultgraph.store import Store
from faultgraph_ingestion.rudder import simulator
from faultgraph_schema.errors import ConflictError, Remedy

DEMO_RIG = "demo-rudder"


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


def demo(store: Store, *, runs: int = 100, moments: int = 20) -> Diagnosed:
    """Train on simulated rudders and diagnose a new one. Repeating it adds nothing."""
    if DEMO_RIG in set(catalogue.list_rigs(store)["rig"]):
        names = verdicts.list_runs(store, DEMO_RIG)["run"]
        if new := names[names.str.startswith("new")].tolist():
            return diagnose(store, DEMO_RIG, runs=new)
    with tempfile.TemporaryDirectory() as folder:
        files = simulate(folder, runs=runs, moments=moments)
        description.load(store, DEMO_RIG, files.description)
        intake.add(store, DEMO_RIG, files.runs, replace=True)
        if models.list_models(store, DEMO_RIG).empty:
            training.train(store, DEMO_RIG)
        return diagnose(store, DEMO_RIG, files.new)
