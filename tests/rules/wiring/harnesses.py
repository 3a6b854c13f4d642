"""Small made-up harnesses as physical things: what is really wrong, and what a meter reads."""

import itertools
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.builds import for_serial
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_rules.wiring.rows import as_rows
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import tables as t

SERIAL = "5"
STRUCTURE, BREAKER = "the structure", "Q1"
TERMINALS = f"{BREAKER}-1", f"{BREAKER}-2"
WIRE_OHMS, RESISTOR_OHMS, LEAK_OHMS = 0.1, 120, 3e7
# All that the meter shows. It takes the nearest, so that each reading is judged only once.
SHOWN = np.array([0.2, 1.6, 3.0, 6.0, RESISTOR_OHMS, LEAK_OHMS, 5e9])


@dataclass(frozen=True)
class Drawing:
    # Each wire's name, ends and effectivity.
    wires: tuple
    resistor: tuple = ()
    # The two pins that are wired through the breaker.
    breaker: tuple = ()

    @property
    def fitted(self):
        return [(name, a, b) for name, a, b, serials in self.wires if serials != "10-20"]


def random_drawing(rng):
    """Three to five nets: plain wires, chains, splices and stars, some with a part or an option."""
    wires, firsts, spare = [], [], itertools.count(1)

    def pin():
        return f"{rng.choice('ABC')}-{next(spare)}"

    for net in range(rng.choice([3, 4, 5])):
        shape = rng.choice(
            ["wire", "chain", "splice", "star", "option", "twin"] if net > 1 else ["wire"]
        )
        a, b, c, d = pin(), pin(), pin(), pin()
        ends = {
            "wire": [(a, b, None)],
            "chain": [(a, b, None), (b, c, None), (c, d, None)],
            "splice": [(end, f"SP{net}-1", None) for end in (a, b, c)],
            "star": [(a, end, None) for end in (b, c, d)],
            "twin": [(a, b, None), (a, b, None)],
            "option": [(a, b, "1-9"), (a, c, "10-20")],
        }[shape]
        wires += [(f"W{net}{place}", *wire) for place, wire in enumerate(ends)]
        firsts.append(a)
    return Drawing(tuple(wires), (firsts[0], firsts[-1]) if rng.random() < 0.4 else ())


def with_breaker(drawing):
    """It has one more net, which runs through a breaker."""
    ends = "A-90", "C-91"
    wires = [(f"W9{n}", *pair, None) for n, pair in enumerate(zip(ends, TERMINALS, strict=True))]
    return replace(drawing, wires=(*drawing.wires, *wires), breaker=ends)


def changed(drawing):
    """A new revision, in which the first two wires have changed far ends."""
    (one, a, b, _), (two, c, d, _), *rest = drawing.wires
    return replace(drawing, wires=((one, a, d, None), (two, c, b, None), *rest))


def shortened(drawing):
    """A new revision that has lost its second wire, though not that wire's pins."""
    first, (name, a, b, _), *rest = drawing.wires
    return replace(drawing, wires=(first, (name, a, b, "10-20"), *rest))


def topology_of(drawing):
    names = sorted({end for _, *ends, _ in drawing.wires for end in ends})
    plugs = sorted({name.split("-")[0] for name in names})
    nodes = [
        {"node": name, "plug": name.split("-")[0], "pin": name.split("-")[1]} for name in names
    ]
    wires = [
        {"wire": wire, "node": end, "effectivity": serials}
        for wire, *ends, serials in drawing.wires
        for end in ends
    ]
    resistor = {"part": "R1", "kind": "resistor", "value": RESISTOR_OHMS, "tolerance": 10}
    parts = [
        part | {"node": ends[0], "other": ends[1]}
        for part, ends in [
            (resistor, drawing.resistor),
            ({"part": BREAKER, "kind": "breaker"}, drawing.breaker and TERMINALS),
        ]
        if ends
    ]
    return t.Topology(
        table(t.EQUIPMENT),
        table(t.PLUGS, [{"plug": p, "type": t.SPLICE if "SP" in p else None} for p in plugs]),
        table(t.NODES, nodes),
        table(t.WIRES, wires),
        parts=table(t.PARTS, parts),
    )


@cache
def design_of(drawing):
    return Netlist(for_serial(topology_of(drawing), SERIAL))


@cache
def possible_rows(drawing):
    """All that a program might read of it, as (node, other, kind, against, operated)."""
    design = design_of(drawing)
    pins = design.pins[design.wired].tolist()
    group = dict(zip(design.pins, design.group, strict=True))
    rows = [
        (a, b, t.CONTINUITY if group[a] == group[b] else t.ISOLATION, None)
        for a, b in itertools.combinations(pins, 2)
    ]
    ways = list(itertools.product([t.INSULATION, t.ISOLATION], [t.GROUND, t.ALL]))
    spare = design.pins[design.reachable & ~design.wired].tolist()
    rows += [(a, b, t.ISOLATION, None) for a, b in itertools.combinations(spare, 2)]
    rows += [(pin, None, *way) for pin in pins for way in ways]
    pulled = [(*drawing.breaker, t.ISOLATION, None, BREAKER)] if drawing.breaker else []
    return [(*row, None) for row in rows] + pulled


@cache
def _judged(drawing):
    rows = [(*row, ohms) for row in possible_rows(drawing) for ohms in SHOWN]
    readings = pd.DataFrame(rows, columns=["node", "other", "kind", "against", "operated", "ohms"])
    readings = table(t.READINGS, readings.assign(qualifier=t.EXACT))
    judged = judge(readings, design_of(drawing).topology)
    places = {row: place * len(SHOWN) for place, row in enumerate(possible_rows(drawing))}
    return as_rows(judged), places


@dataclass(frozen=True)
class SetUp:
    """How one test is made."""

    # The plugs that are hooked up, and one whose tester connector is off.
    plugs: str = "ABC"
    loose: str | None = None
    # Pairs of pins whose leads are on each other's.
    swapped: tuple = ()
    volts: float = 500
    # Continuity is held to 1 ohm, where the design asks for 2.
    tight: bool = False
    failures_only: bool = False

    def reaches(self, pin):
        return pin[0] in self.plugs and pin[0] != self.loose

    def logged(self, rows):
        continuity = rows["kind"] == t.CONTINUITY
        rows["volts"] = np.where(continuity, np.nan, self.volts)
        rows["qualifier"][continuity & (rows["ohms"] == SHOWN[-1])] = t.ABOVE
        if self.tight:
            plain = continuity & (rows["max_ohms"] < 10)
            rows["max_ohms"][plain] = 1
            rows["result"][plain & (rows["ohms"] > 1)] = t.FAIL
        if self.failures_only:
            passed = rows["result"] == t.PASS
            rows["qualifier"][passed], rows["ohms"][passed] = t.UNLISTED, np.nan
        return rows


@dataclass
class Harness:
    drawing: Drawing
    # Each as (kind, what, more), such as ("short", "A-1", "B-5") or ("crimp", "W00", 3.0).
    faults: set = field(default_factory=set)

    # Those of the faults that show only now and then.
    intermittent: set = field(default_factory=set)

    def pins_of(self, fault):
        kind, what, more = fault
        if kind in ("break", "crimp"):
            return next({a, b} for name, a, b, _ in self.drawing.wires if name == what)
        return set(self.drawing.resistor) if kind == "no resistor" else {what, more} - {STRUCTURE}

    def random_fault(self, rng, on=None):
        """With `on`, one that work on those pins can cause. A "weak" net leaks only at 500 V."""
        design = design_of(self.drawing)
        pins = design.pins[design.wired].tolist()
        pin = rng.choice(sorted(set(on or pins) & set(pins)) or pins)
        net = design.whole_nets(design.marked([pin]))
        wire = rng.choice([name for name, a, _ in self.drawing.fitted if net[design.position[a]]])
        other = rng.choice([p for p in pins if not net[design.position[p]]])
        choices = [("break", wire, None), ("short", pin, other), ("leak", pin, STRUCTURE)] * 2
        choices += [("crimp", wire, rng.choice([1.6, 3.0, 6.0])), ("weak", pin, STRUCTURE)]
        if net[design.marked(self.drawing.resistor)].any():
            choices += [("no resistor", None, None)] * 2
        if self.drawing.breaker and (not on or net[design.marked(self.drawing.breaker)].any()):
            choices += [("bypass", *self.drawing.breaker)] * 4
        return rng.choice(choices if on else [*choices, ("labels", pin, other)])

    def read(self, rows, set_up=None, without=()):
        """The judged readings, as they are `without` some of its faults."""
        set_up, faults = set_up or SetUp(), self.faults.difference(without)
        judged, places = _judged(self.drawing)
        states = {pulled for *_, pulled in rows}
        circuits = {pulled: self._solve(faults, set_up.volts, pulled) for pulled in states}
        design = design_of(self.drawing)
        group = dict(zip(design.pins, design.group, strict=True))
        # The pin that each lead really touches.
        swaps = [(a, b) for kind, a, b in sorted(faults, key=str) if kind == "labels"]
        at = {pin: pin for pin in design.pins[design.reachable] if set_up.reaches(pin)}
        for a, b in [*swaps, *set_up.swapped]:
            at[a], at[b] = at.get(b), at.get(a)
        at = {lead: pin for lead, pin in at.items() if pin} | {STRUCTURE: STRUCTURE}
        picked = []
        for node, other, kind, against, pulled in rows:
            between = circuits[pulled]
            far = [other] if other else [STRUCTURE]
            if against == t.ALL:
                far += [pin for pin in group if group[pin] != group[node]]
            touching = [at[end] for end in far if end in at and node in at]
            ohms = min((between(at[node], end) for end in touching), default=np.inf)
            shown = np.abs(np.log(SHOWN) - np.log(np.clip(ohms, 0.1, 1e10))).argmin()
            picked.append(places[node, other, kind, against, pulled] + shown)
        return set_up.logged(judged[picked])

    def _solve(self, faults, volts, pulled):
        """The resistance between any two points, by Kirchhoff's laws."""
        points = [*design_of(self.drawing).pins, STRUCTURE]
        at = {point: place for place, point in enumerate(points)}
        extra = {what: more for kind, what, more in sorted(faults, key=str) if kind == "crimp"}
        links = [
            (a, b, extra.get(name, WIRE_OHMS))
            for name, a, b in self.drawing.fitted
            if ("break", name, None) not in faults
        ]
        links += [(a, b, WIRE_OHMS) for kind, a, b in faults if kind in ("short", "bypass")]
        if self.drawing.breaker and not pulled:
            links.append((*TERMINALS, WIRE_OHMS / 10))
        if self.drawing.resistor and ("no resistor", None, None) not in faults:
            links.append((*self.drawing.resistor, RESISTOR_OHMS))
        siemens = np.zeros((len(points), len(points)))
        for a, b, ohms in links:
            siemens[at[a], at[b]] = siemens[at[b], at[a]] = siemens[at[a], at[b]] + 1 / ohms
        joined = np.linalg.matrix_power((siemens > 0) + np.eye(len(points)), len(points)) > 0
        inverse = np.linalg.pinv(np.diag(siemens.sum(axis=0)) - siemens, hermitian=True, rtol=1e-9)
        leaks = ("leak", "weak") if volts >= 500 else ("leak",)
        leaking = [at[pin] for kind, pin, _ in faults if kind in leaks]

        def between(a, b):
            i, j = at[a], at[b]
            if b == STRUCTURE:
                return LEAK_OHMS if joined[i, leaking].any() else np.inf
            return inverse[i, i] + inverse[j, j] - 2 * inverse[i, j] if joined[i, j] else np.inf

        return between
