"""What the readers find in three sets of real harness designs, beside the sets' stated counts.

python -m benchmarks.harness_counts DATA_FOLDER
"""

import sys
from pathlib import Path

from faultgraph_ingestion.wiring.designs.topology import read_topology

COUNTS = (
    "connectors",
    "two-ended connections",
    "one-ended connections",
    "connections to a component box",
)
# A name, the files under `harnesses/`, and the counts stated for them, in the order above.
SETS = (
    ("Beetle main harness (KBL)", "beetle-kbl/*tab016120*", (None, 254, None, 40)),
    ("All Beetle samples (KBL)", "beetle-kbl", (None, None, None, None)),
    ("CubeSat (WireViz)", "cubesat-wireviz", (72, 149, 14, None)),
    ("Rover (WireViz)", "rover-wireviz", (58, 56, None, None)),
)


def main(data: Path) -> None:
    titles = ["Harness", "Files", *(count.capitalize() for count in COUNTS), "Nodes", "Wires"]
    print(f"| {' | '.join(titles)} |\n{'|---' * len(titles)}|")
    for name, pattern, stated in SETS:
        _, report = read_topology(sorted((data / "harnesses").glob(pattern)))
        files = sum(file.form.endswith("harness") for file in report.files)
        found = [
            f"{report.total(count)}" + ("" if expected is None else f" (stated: {expected})")
            for count, expected in zip(COUNTS, stated, strict=True)
        ]
        cells = [name, files, *found, report.counts["nodes"], report.counts["wires"]]
        print(f"| {' | '.join(map(str, cells))} |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
