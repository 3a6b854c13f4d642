"""Writing a simulated rudder's files."""

from dataclasses import dataclass
from pathlib import Path

from faultgraph.exports import csv_text, whole_file
from faultgraph_ingestion.rudder import simulator
from faultgraph_schema.errors import ConflictError, Remedy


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
