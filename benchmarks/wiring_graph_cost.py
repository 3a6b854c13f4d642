"""What `Fact`, `USED` and a fault's `AT` add to a full-size diagnosis, and to the store."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pandas as pd

from benchmarks.measuring import timed
from benchmarks.scratch import scratch_workspace
from faultgraph import Workspace
from faultgraph.wiring.record import places
from faultgraph_cypher.wiring import storing

WARM_UP, TURNS = 3, 12
HEADER = "Station: 2\nShift: Night\nFixture: F7\nHumidity: 48 %\nTemperature: 21 C\nOperator: 114\n"
# Neo4j's records, in bytes. A property record holds four small values, or two numbers with a
# fraction; two is taken throughout.
NODE, RELATIONSHIP, PROPERTY = 15, 34, 41
SIZE = """
CALL () {
  MATCH (it) RETURN $node AS own, size(keys(it)) AS properties
  UNION ALL
  MATCH ()-[it]->() RETURN $relationship AS own, size(keys(it)) AS properties
}
RETURN sum(own + (properties + 1) / 2 * $property)
"""


@contextmanager
def without_the_facts() -> Iterator[None]:
    nothing = {"facts": [], "equipment": [], "used": []}
    with (
        patch.object(storing, "circumstances", lambda *_: nothing),
        patch.object(places, "places_of", lambda *_: []),
    ):
        yield


def stored_bytes(workspace: Workspace) -> int:
    sizes = {"node": NODE, "relationship": RELATIONSHIP, "property": PROPERTY}
    return workspace.query(SIZE, sizes).iloc[0, 0]


def diagnose(workspace: Workspace, aircraft: str, log: Path) -> None:
    workspace.wiring.diagnose_runs(workspace.wiring.add(aircraft, log), fleet=False)


def main(data: object = None) -> None:
    """Each log is diagnosed both ways, for two aircraft of one design, in alternating order."""
    ways = {"with": nullcontext, "without": without_the_facts}
    with scratch_workspace() as workspace:
        folder, rows = workspace.folder / "files", []
        logs = workspace.wiring.simulate(folder, runs=WARM_UP + TURNS)
        for way in ways:
            workspace.wiring.load(way, folder / "aircraft")
        size = stored_bytes(workspace)
        for turn, log in enumerate(logs):
            readings = pd.read_csv(log, dtype=str).drop(columns="label", errors="ignore")
            log.write_text(f"Serial: {turn}\n{HEADER}{readings.to_csv(index=False)}", "utf-8")
            for way in sorted(ways, reverse=turn % 2 == 1):
                with ways[way]():
                    taken = timed(partial(diagnose, workspace, way, log))
                before, size = size, stored_bytes(workspace)
                added = {"bytes a reading": (size - before) / len(readings)}
                rows.append({"turn": turn, "way": way, **taken, **added})
    figures = pd.DataFrame(rows).query("turn >= @WARM_UP").set_index(["way", "turn"])
    ratios = figures.loc["with"] / figures.loc["without"]
    print(figures.groupby("way").median().round(2).to_string())
    print(f"\nWith over without, in {TURNS} turns")
    print(ratios.describe().round(3).to_string())


if __name__ == "__main__":
    main()
