"""Small designs, written as the rows of a wire list and of a table of parts."""

from pathlib import Path

from faultgraph_ingestion.wiring.designs.topology import read_topology

CASES = Path(__file__).with_name("cases")


def case(*names):
    return read_topology([CASES / name for name in names])[0]


def with_parts():
    return case("line/parts-wires.csv", "line/parts.csv")


def write_design(folder, wires, parts=(), header="Wire,From,To"):
    files = {"wires.csv": [header, *wires]}
    if parts:
        files["parts.csv"] = ["Part,Kind,From,To,Value,Tolerance", *parts]
    for name, lines in files.items():
        padded = (line + "," * (lines[0].count(",") - line.count(",")) for line in lines)
        (folder / name).write_text("\n".join(padded) + "\n", encoding="utf-8")
    return [folder / name for name in files]


def design(folder, wires, parts=(), header="Wire,From,To"):
    return read_topology(write_design(folder, wires, parts, header))[0]
