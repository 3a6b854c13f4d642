"""Run all the benchmarks, or those that are named."""

import argparse
from importlib import import_module
from pathlib import Path

ON_DATA = [
    "wiring_circuit",
    "wiring_accuracy",
    "wiring_wide",
    "wiring_fleet",
    "wiring_files",
    "harness_counts",
    "wiring_acm",
    "rudder_acm",
    "rudder_health",
    "rudder_wear",
    "rudder_accuracy",
    "rudder_edges",
]
SELF_CONTAINED = [
    "wiring_parts",
    "wiring_ngspice",
    "wiring_search",
    "wiring_command",
    "wiring_verdict",
    "wiring_gtn",
    "features",
    "wiring_fleet_speed",
    "wiring_facts",
    "wiring_graph",
    "wiring_graph_cost",
    "watch_idle",
    "refusals",
    "rudder_speed",
    "app_speed",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder that docs/benchmarks.md describes")
    parser.add_argument("names", nargs="*", help=", ".join(ON_DATA + SELF_CONTAINED))
    given = parser.parse_args()
    for name in given.names or ON_DATA + SELF_CONTAINED:
        print(f"\n== {name}", flush=True)
        if name in ON_DATA and given.data is None:
            print("Skipped: it needs `make bench DATA=FOLDER`.")
        else:
            import_module(f"benchmarks.{name}").main(given.data)


if __name__ == "__main__":
    main()
