"""The real rigs and the simulated one, as the rudder benchmarks read them."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph_ingestion.rudder import simulator
from faultgraph_ingestion.rudder.description import read_description
from faultgraph_ingestion.rudder.reading import read_rig_file
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.recording import Recording, moments_of
from faultgraph_schema.rudder.rig import layout_of


@dataclass(frozen=True)
class Task:
    rig: str
    table: str
    label: str
    healthy: str
    # The best macro-F1 of six plain models on the same folds, as the data's README gives it.
    best: float

    def read(self, data: Path) -> tuple[Moments, np.ndarray]:
        """The moments, and the fold of each."""
        folder = data / "rigs" / self.rig
        moments, runs = read(folder, self.table, label=self.label, healthy=self.healthy)
        return moments, np.concatenate([run.other[f"fold_{self.label}"] for run in runs])


def read(folder: Path, table: str, **settings: str) -> tuple[Moments, list[Recording]]:
    description = read_description(folder / "rig.toml").model_copy(update=settings)
    found = read_rig_file(folder / table, description, None)
    return moments_of(found.recordings, layout_of(description, found.signals)), found.recordings


TASKS = (
    Task("actuator", "cycles.csv", "fault", "normal", 0.914),
    Task("actuator", "cycles.csv", "state", "normal", 0.764),
    Task("hydraulic", "cycles.csv", "valve", "100", 0.998),
    Task("hydraulic", "cycles.csv", "accumulator", "130", 0.822),
    Task("hydraulic", "cycles.csv", "pump_leak", "0", 0.996),
    Task("motor", "moments.csv", "FDD", "F0", 0.976),
)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def simulated(
    runs: int = 200, moments: int = 100, seed: int = 0, *, faults: bool = True
) -> Moments:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "rig.toml").write_text(simulator.description_text(), encoding="utf-8")
        simulator.simulate(runs, moments, seed, faults=faults).to_csv(
            folder / "runs.csv", index=False
        )
        return read(folder, "runs.csv")[0]
