"""Standing causes and poor crimps, from diagnosed faults: on an outside line and on ours."""

import sys
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.wiring_lines import Diagnosed, diagnosed, line_of
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.line import CAUSES, SimulatedLine
from faultgraph_models.wiring.fleet.drift import drifts
from faultgraph_models.wiring.fleet.patterns import find_patterns
from faultgraph_models.wiring.fleet.resistances import Resistances
from faultgraph_schema.wiring.fleet import PLUG_PAIR, pattern_table
from faultgraph_schema.wiring.tables import Topology

# The statistics were developed on seeds 100 to 103.
QUIET_SEEDS, PLANTED_SEEDS, NODES = range(50), range(50, 60), 1000
SIZES = 10, 20, 40


def analysed(topology: Topology, airframes: list[Diagnosed]) -> tuple[pd.DataFrame, set[tuple]]:
    line = line_of(topology, airframes)
    fit = Resistances(line)
    return pattern_table(find_patterns(line) + drifts(fit)), wires(fit.marginal())


def wires(rows: pd.DataFrame) -> set[tuple]:
    return {(serial, frozenset(ends)) for serial, *ends in rows[["serial", "from", "to"]].values}


def naming(patterns: pd.DataFrame, kind: str, names: Collection[str]) -> set[int]:
    """The rows of that kind that name one of these places, or both of a pair."""
    words = patterns["where"].str.split(r"[ ,()]+")
    enough = 2 if kind == PLUG_PAIR else 1
    named = [len(set(names) & set(its)) >= enough for its in words]
    return set(patterns.index[(patterns["kind"] == kind) & np.array(named, bool)])


def outside(folder: Path) -> None:
    topology, _ = read_topology([folder / "aircraft"])
    causes = pd.read_csv(folder / "patterns.csv")
    crimps = wires(pd.read_csv(folder / "marginal.csv", dtype=str))
    for name in ("logs", "quiet-logs"):
        logs = sorted((folder / name).iterdir())
        read = (find_runs([log], ReadOptions())[0].read(topology)[0] for log in logs)
        patterns, marginal = analysed(
            topology, diagnosed(topology, ((one.serial, one.readings) for one in read))
        )
        print(f"\n{name}: {len(patterns)} patterns and {len(marginal)} marginal wires")
        if name == "logs":
            rows = [naming(patterns, c.kind, c.where.split()) for c in causes.itertuples()]
            print(patterns.drop(columns=["serials", "action"]).to_string(max_colwidth=40))
            print(
                f"Causes found: {sum(map(bool, rows))} of {len(causes)}; other rows: "
                f"{len(patterns) - sum(map(bool, rows))}. Crimps found: {len(marginal & crimps)} "
                f"of {len(crimps)}."
            )


def simulated(seed: int, causes: Collection[str], size: int = max(SIZES)) -> tuple:
    rng = np.random.default_rng(seed)
    topology = simulate_aircraft(AircraftLayout(nodes=NODES), rng)
    line = SimulatedLine(topology, size, rng, list(causes))
    airframes = list(line.airframes())
    logs = ((one.serial, one.run.results().readings) for one in airframes)
    crimps = pd.concat(one.crimps.assign(serial=one.serial) for one in airframes)
    return line, diagnosed(topology, logs), wires(crimps.set_axis(["from", "to", "serial"], axis=1))


def quiet() -> None:
    counts = defaultdict(list)
    for seed in QUIET_SEEDS:
        line, airframes, _ = simulated(seed, ())
        for size in SIZES:
            patterns, marginal = analysed(line.topology, airframes[:size])
            counts["fleets with a pattern", size].append(len(patterns) > 0)
            counts["marginal wires", size].append(len(marginal))
    print(f"\n{len(QUIET_SEEDS)} quiet fleets, by their airframes")
    print(pd.DataFrame(counts).sum().unstack().to_string(), flush=True)


def planted() -> None:
    """A cause counts where it had begun by then."""
    found = defaultdict(list)
    for seed in PLANTED_SEEDS:
        line, airframes, crimps = simulated(seed, CAUSES)
        for size in SIZES:
            patterns, marginal = analysed(line.topology, airframes[:size])
            rows = {cause: naming(patterns, cause.kind, cause.where) for cause in line.causes}
            for cause in (cause for cause in line.causes if cause.since < size):
                found[cause.kind, size].append(bool(rows[cause]))
                found["all causes", size].append(bool(rows[cause]))
            found["other rows a fleet", size].append(len(patterns) - sum(map(bool, rows.values())))
            found["crimps", size] += [one in marginal for one in crimps if int(one[0]) <= size]
            found["marginal rows right", size] += [one in crimps for one in marginal]
    print(f"\nThe share found in {len(PLANTED_SEEDS)} fleets, by their airframes")
    print(pd.Series({key: np.mean(its) for key, its in found.items()}).unstack().round(2))


def main(data: Path) -> None:
    outside(data / "wiring" / "line")
    planted()
    quiet()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
