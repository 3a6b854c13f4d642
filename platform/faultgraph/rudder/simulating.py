"""Writing a simulated rudder's files."""

from dataclasses import dataclass
from pathlib import Path

from faultgraph.exports import replacing, write_csv
from faultgraph_ingestion.rudder import simulator
from faultgraph_schema.errors import ConflictError


@dataclass(frozen=True)
class SimulatedFiles:
    description: Path
    # Labelled runs, and ten runs of another unit without labels, whose labels are in `truth`.
    runs: Path
    new: Path
    truth: Path


class Simulating:
    @staticmethod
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
                raise ConflictError(f"{path} exists. Choose another folder, or give --replace.")
        known = simulator.simulate(runs, moments, seed)
        new = simulator.simulate(len(simulator.LABELS), moments, seed, series="new")
        with replacing(files.description) as stream:
            stream.write(simulator.description_text().encode())
        write_csv(known, files.runs)
        write_csv(new.drop(columns="fault"), files.new)
        write_csv(new[["run", "time_s", "fault"]], files.truth)
        return files
