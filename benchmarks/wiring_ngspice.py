"""The circuit's predicted resistances against ngspice, which must be on the path."""

import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_rules.wiring.design.resistances import wire_ohms
from faultgraph_schema.wiring import parts as kinds
from faultgraph_schema.wiring import tables as t

_AIRCRAFT, _NODES, _EXTRA_RESISTORS = 5, 400, 60
# SPICE needs a value for a perfect link, and a path from every point to its ground.
_LINK_OHMS, _LEAK_OHMS = 1e-5, 1e12


def meshed(topology: t.Topology, rng: np.random.Generator) -> t.Topology:
    """With resistors between random pins, which make bridges and loops."""
    ends = rng.choice(topology.nodes["node"][:60], (_EXTRA_RESISTORS, 2))
    extra = pd.DataFrame(ends[ends[:, 0] != ends[:, 1]], columns=["node", "other"])
    extra = extra.assign(part="X" + extra.index.astype(str), kind=kinds.RESISTOR)
    extra["value"] = rng.choice([47, 120, 330, 4700], len(extra))
    return replace(topology, parts=t.table(t.PARTS, pd.concat([topology.parts, extra])))


def resistors(topology: t.Topology) -> list[tuple[str, str, float]]:
    """Straight from the tables, with none of the product's nets."""
    wires = topology.wires
    arms = wire_ohms(wires) / wires.groupby("wire")["node"].transform("size")
    found = list(zip(wires["node"], "wire " + wires["wire"], arms, strict=True))
    for part in topology.parts.itertuples():
        hub = "structure" if part.kind == kinds.GROUND_STUD else f"part {part.part}"
        if part.kind != kinds.DIODE_PART:
            ohms = part.value if part.kind in kinds.RESISTIVE else _LINK_OHMS
            found.append((part.node, hub if pd.isna(part.other) else part.other, ohms))
    return found


def spice_ohms(links: list[tuple[str, str, float]], one: str, other: str) -> float:
    names = dict.fromkeys([other, one, *(end for link in links for end in link[:2])])
    number = {name: at for at, name in enumerate(names)}
    lines = [f"R{at} {number[a]} {number[b]} {ohms:.12g}" for at, (a, b, ohms) in enumerate(links)]
    lines += ["I1 0 1 1", f".options rshunt={_LEAK_OHMS:g}"]
    control = [".control", "set numdgt=10", "op", "print v(1)", ".endc", ".end"]
    deck = "\n".join(["harness", *lines, *control])
    said = subprocess.run(
        ["ngspice", "-b"], input=deck, capture_output=True, text=True, check=False
    )
    return float(re.findall(r"v\(1\) = (\S+)", said.stdout)[0])


def main(data: object = None) -> None:
    if not shutil.which("ngspice"):
        print("Skipped: it needs ngspice (apt install ngspice).")
        return
    compared = []
    for rng in map(np.random.default_rng, range(_AIRCRAFT)):
        topology = meshed(
            simulate_aircraft(AircraftLayout(_NODES, parts=0.3, spliced=0.2), rng), rng
        )
        netlist = netlist_of(topology)
        group = netlist.by_name(netlist.group).sample(frac=1, random_state=rng)
        pins = group.index.to_series()
        pairs = pd.DataFrame({"node": pins, "other": pins.groupby(group).shift()}).dropna()
        rows = with_limits(t.table(t.READINGS, pairs.assign(kind=t.CONTINUITY)), topology)
        rows, links = rows.dropna(subset="expected").head(60), resistors(topology)
        spice = [spice_ohms(links, *ends) for ends in zip(rows["node"], rows["other"], strict=True)]
        compared.append(rows.assign(spice=spice))
    every = pd.concat(compared)
    gap = (every["expected"] - every["spice"]).abs()
    print(
        f"{len(every)} readings on simulated aircraft, {every['min_ohms'].count()} through parts, "
        f"of {every['spice'].min():.3g} to {every['spice'].max():.4g} Ω. The largest gap is "
        f"{gap.max():.2g} Ω, and the largest share {(gap / every['spice']).max():.2g}."
    )


if __name__ == "__main__":
    main()
