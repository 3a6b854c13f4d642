"""A small aircraft whose every answer can be worked out by hand.

48 plugs of 4 pins, 2 m apart, on 12 connectors in 3 boxes. Only P09 and P10 lie close enough to be
swapped. Each pin of P01 to P24 is wired to the same pin of one of P25 to P48.
"""

from dataclasses import replace

import pandas as pd

from faultgraph.wiring.record.assessing import assess_outdated
from faultgraph_cypher.wiring.aircraft import find_aircraft, store_required
from faultgraph_cypher.wiring.verdicts import mark_outdated

PLUGS = [f"P{number:02}" for number in range(1, 49)]
NODES = [f"{plug}-{pin}" for plug in PLUGS for pin in range(1, 5)]
_NEAR = {
    f"{PLUGS[at]}-{pin}": f"{PLUGS[24 + (5 * at + 7 * pin) % 24]}-{pin}"
    for at in range(24)
    for pin in range(1, 5)
}
FAR_END = _NEAR | {far: near for near, far in _NEAR.items()}


def connector(node):
    return f"Z{(int(node[1:3]) + 3) // 4:02}"


def channels(*connectors):
    return [node for node in NODES if connector(node) in connectors]


def pins(*plugs):
    return [node for node in NODES if node[:3] in plugs]


def both_ends(nodes):
    return {*nodes, *(FAR_END[node] for node in nodes)}


LOOSE = channels("Z01")
SWAPPED = pins("P09", "P10")
CROSSED = ["P17-2", "P17-3"]
BROKEN = ["P22-4"]
# One fault of each class, as `write_run` takes them.
FOUR_FAULTS = {"opened": LOOSE + SWAPPED + CROSSED + BROKEN, "leaking": CROSSED}
TRUTH = {
    node: label
    for label, nodes in [
        ("Fault1", LOOSE),
        ("Fault2", SWAPPED),
        ("Fault3", CROSSED),
        ("Fault4", BROKEN),
    ]
    for node in both_ends(nodes)
}


def leave_shorts_out(wiring, aircraft):
    """For tests of other rules, whose logs have no test for shorts. It leaves no waiver to list."""

    def write(tx):
        store_required(tx, aircraft, replace(find_aircraft(tx, aircraft).required, shorts=False))
        mark_outdated(tx, aircraft)

    wiring.database.write(write)
    assess_outdated(wiring, aircraft)


def write_aircraft(folder, rename=None):
    folder.mkdir(parents=True, exist_ok=True)
    equipment = [("HOST", "", "")] + [(f"BOX{box}", "HOST", "") for box in (1, 2, 3)]
    equipment += [
        (f"Z{n:02}", f"BOX{(n + 3) // 4}", "Acme" if n % 2 else "Brix") for n in range(1, 13)
    ]
    tables = {
        "equipment": pd.DataFrame(equipment, columns=["equipment", "parent", "manufacturer"]),
        "plugs": pd.DataFrame(
            {
                "plug": PLUGS,
                "type": ["round"] * 24 + ["square"] * 24,
                "x": [16.1 if plug == "P10" else 2.0 * at for at, plug in enumerate(PLUGS)],
                "y": 0.0,
                "z": 1.0,
            }
        ),
        "nodes": pd.DataFrame(
            [(n, n[:3], n[4:], connector(n), f"W{min(n, FAR_END[n])}") for n in NODES],
            columns=["node", "plug", "pin", "equipment", "wire"],
        ),
    }
    for name, table in tables.items():
        table.replace(rename or {}).to_csv(folder / f"{name}.csv", index=False)
    return folder


def write_run(file, opened=(), leaking=(), ohms=None, only=NODES, labels=None, header=None):
    """Faults show at both ends of their wires. `ohms` overrules single cells."""
    opened, leaking = both_ends(opened), both_ends(leaking)
    table = pd.DataFrame(
        [
            (
                node,
                (ohms or {}).get(node, "OL" if node in opened else "0.4"),
                "8" if node in leaking else "2000",
            )
            for node in only
        ],
        columns=["node", "resistance (ohm)", "insulation (Mohm)"],
    )
    if labels is not None:
        table["label"] = [labels.get(node, "Success") for node in only]
    above = "".join(f"{key}: {value}\n" for key, value in (header or {}).items())
    file.write_text(above + table.to_csv(index=False, lineterminator="\n"))
    return file
