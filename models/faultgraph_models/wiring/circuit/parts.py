"""Faults of parts: open breakers and mates, and resistors, coils and diodes that read wrong."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.branches import branches, wires_between
from faultgraph_models.wiring.circuit.clues import Clues
from faultgraph_models.wiring.circuit.hypothesis import Hypothesis, Place
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_rules.wiring.design.resistances import Network
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, SHORT
from faultgraph_schema.wiring.parts import DIODE_PART

OPEN, MISSING, SHORTED, WRONG_VALUE = "open", "missing or open", "shorted", "of the wrong value"
# A contact that is closed at rest when it should be open, and a part that fails once operated.
CLOSED, OPERATED = "closed", "operated"
REVERSED, OPEN_OR_REVERSED = "reversed", "open or reversed"

# A prediction fits a reading within this share, and this many ohms of wire.
_FIT_SHARE, _FIT_OHMS = 0.15, 3.0
# A reading that puts less than this on a part says nothing of it.
_FELT = 1e-9
# A part that has lost more than this share of its resistance is shorted, and so is a diode that
# drops fewer volts than this.
_SHORTED_SHARE, _SHORTED_VOLTS = 0.8, 0.15


def open_links(clues: Clues) -> Iterator[Hypothesis]:
    """A breaker, fuse, contact or mate that is open parts every net that runs through it."""
    netlist = clues.netlist
    run, checks = clues.run, clues.checks
    puzzling = {netlist.net_of[pin] for check in clues.continuity for pin in checks.pins[check]}
    for name, links in netlist.switching.items():
        if puzzling.isdisjoint(links.values()):
            continue
        cut: list[int] = []
        off_parts = [pin for link, net in links.items() for pin in _off_parts(run, net, link)]
        places, slots = [Place(g.CONDUCTOR, (min(links),))], [(kinds.PART, name)]
        for link, net in links.items():
            order, found = branches(netlist, net)
            for branch in found:
                if any(place.wire == link for place in branch.places):
                    cut += branch.side(order)
                    # On a single net, a break in its wires would read the same.
                    places += [p for p in branch.places if p.wire != link and len(links) == 1]
        prior = odds.cost(odds.LEFT_OPEN[netlist.conductor_kinds[min(links)]])
        if cut or off_parts:
            yield Hypothesis(
                kinds.PART,
                DAMAGED_WIRE,
                tuple(places),
                OPEN,
                prior,
                tuple({*cut, *off_parts}),
                tuple(slots),
                open=0.98,
                high=0.005,
                cut=frozenset(cut),
                off_parts=tuple(off_parts),
            )


def _off_parts(run: RunGraph, net: int, link: int) -> Iterator[int]:
    """The pins that reach their net's valued parts only through this conductor."""
    netlist = run.netlist
    ends = netlist.parts.ends[netlist.net[netlist.parts.ends] == net].tolist()
    for pin in netlist.net_pins[net] if ends and net != netlist.ground_net else ():
        if all(any(p.wire == link for p in wires_between(netlist, end, pin)) for end in ends):
            yield pin


def valued_faults(run: RunGraph, rows: list[int]) -> Iterator[tuple[Hypothesis, list[int]]]:
    """For failed readings through parts: each fault, and the readings that it accounts for."""
    circuit = _PartNetwork(run)
    # The reading that is furthest off says most, and its part may account for the others.
    with np.errstate(divide="ignore", invalid="ignore"):
        off = np.nan_to_num(abs(np.log(run.value[rows] / circuit.whole[rows])), nan=np.inf)
    left = dict.fromkeys(np.array(rows)[np.argsort(-off, kind="stable")].tolist())
    while left:
        row = next(iter(left))
        edits = circuit.edits(row, list(left)) or circuit.between_its_nets(row, list(left))
        explained = edits[0].explains if edits else [row]
        for one in explained:
            del left[one]
        if edits:
            yield _as_fault(run, edits, row), explained


@dataclass(frozen=True)
class _Edit:
    part: int
    form: str
    explains: list[int]


class _PartNetwork:
    """The valued parts between nets. A change to one part is a rank-one change to its solution."""

    def __init__(self, run: RunGraph) -> None:
        netlist = run.netlist
        self.run, parts = run, netlist.parts
        self.kinds, self.value = parts.kinds, parts.value
        self.near, self.far = netlist.net[netlist.parts.ends]
        self.resistive = parts.resistive
        ends = self.near[self.resistive], self.far[self.resistive]
        self.network = Network(netlist.net_count, *ends, self.value[self.resistive])
        self.between = self.network.between
        self.one, self.other = netlist.net[run.read]
        self.other[run.read[0] == run.read[1]] = netlist.ground_net
        self.rows = np.flatnonzero(run.through & ~run.of_diode)
        # As designed: each reading, and what would be read across each part.
        self.whole = self.between(self.one, self.other)
        self.across = self.between(self.near, self.far)

    def edits(self, row: int, failed: list[int]) -> list[_Edit]:
        """The changes to one resistance that fit this reading, and the most others. They tie."""
        run, found = self.run, defaultdict(list)
        if run.of_diode[row] or self._fits(np.array([row]), self.whole[[row]])[0]:
            return []
        is_failed = np.isin(self.rows, failed)
        for part, rarity, form, conductance in self._changes_that_fit(row):
            share = self._share(self.rows, np.array([part]))
            felt = share > _FELT
            rows = self.rows[felt]
            fits = self._fits(rows, self._predicted(rows, share[felt], part, conductance))
            explains = rows[fits & is_failed[felt]].tolist()
            against = (~fits & (run.outcome[rows] <= g.ASSUMED)).sum()
            if against <= len(explains):
                found[against - len(explains), rarity].append(_Edit(part, form, explains))
        return found[min(found)] if found else []

    def _changes_that_fit(self, row: int) -> list[tuple[int, int, str, float]]:
        """For one reading: each part, how rare the change is, its form, and the new conductance."""
        parts = np.flatnonzero(self.resistive)
        share = self._share(np.array([row]), parts)
        parts, share = parts[share > _FELT], share[share > _FELT]
        rows, value = np.full(len(parts), row), self.value[parts]
        fall = self.whole[row] - self.run.value[row]
        with np.errstate(divide="ignore", invalid="ignore"):
            fitted = 1 / value + fall / (share - fall * self.across[parts])
        is_fitted = (fitted > 0) & (abs(fall) > _FIT_OHMS / 100)
        has_lost_most = fitted * (1 - _SHORTED_SHARE) * value > 1
        changes = [
            (np.full(len(parts), MISSING), np.zeros(len(parts))),
            (np.full(len(parts), SHORTED), np.full(len(parts), np.inf)),
            (np.where(has_lost_most, SHORTED, WRONG_VALUE), np.where(is_fitted, fitted, np.nan)),
        ]
        found = []
        for rarity, (forms, conductances) in enumerate(changes):
            fits = self._fits(rows, self._predicted(rows, share, parts, conductances))
            for at in np.flatnonzero(fits & ~np.isnan(conductances)):
                found.append((int(parts[at]), rarity, str(forms[at]), float(conductances[at])))
        return found

    def _predicted(
        self,
        rows: np.ndarray,
        share: np.ndarray,
        part: np.ndarray | int,
        conductance: np.ndarray | float,
    ) -> np.ndarray:
        """What the readings would be if the part had that conductance."""
        with np.errstate(divide="ignore", invalid="ignore"):
            in_series = np.round(self.across[part] + 1 / (conductance - 1 / self.value[part]), 9)
            # Taking out the only way leaves nothing in series, and an open circuit.
            return self.whole[rows] + np.where(in_series == 0, np.inf, -share / in_series)

    def between_its_nets(self, row: int, failed: list[int]) -> list[_Edit]:
        """Where no resistance is predicted, or no one change fits: what lies straight between."""
        run, nets = self.run, {self.one[row], self.other[row]}
        rows = [one for one in failed if {self.one[one], self.other[one]} == nets]
        parts = np.flatnonzero(np.isin(self.near, list(nets)) & np.isin(self.far, list(nets)))
        sound = self.between(self.one[rows], self.other[rows])
        if np.isfinite(sound).all() and self._fits(np.array(rows), sound).all():
            return []  # it reads as designed, so its limit is what is wrong
        is_low, is_open = (run.outcome[rows] == one for one in (g.LOW, g.OPEN))
        form = SHORTED if is_low.all() else MISSING if is_open.all() else WRONG_VALUE
        if len(diodes := parts[self.kinds[parts] == DIODE_PART]) and run.of_diode[row]:
            drops = (run.value[rows] > _SHORTED_VOLTS) & ~is_open
            backwards = self.one[rows] != self.near[diodes[0]]
            form = {MISSING: OPEN_OR_REVERSED}.get(form, WRONG_VALUE if drops.any() else SHORTED)
            parts, form = diodes, REVERSED if (drops & backwards).any() else form
        return [_Edit(part, form, rows) for part in parts.tolist()]

    def _share(self, rows: np.ndarray, parts: np.ndarray) -> np.ndarray:
        """The square of the volts that one amp through a reading puts on a part."""
        one, other, near, far = np.broadcast_arrays(
            self.one[rows], self.other[rows], self.near[parts], self.far[parts]
        )
        return np.nan_to_num(self.network.transfer(one, other, near, far) ** 2)

    def _fits(self, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        run = self.run
        value, least, most = run.value[rows], run.least[rows], run.most[rows]
        is_close = abs(predicted - value) <= _FIT_SHARE * value + np.minimum(_FIT_OHMS, value)
        inside = ~(predicted < least - _FIT_OHMS) & ~(predicted > most + _FIT_OHMS)
        return np.select(
            [run.outcome[rows] <= g.ASSUMED, run.outcome[rows] == g.OPEN, np.isnan(value)],
            [inside, np.isinf(predicted), ~inside],
            is_close,
        )


def _as_fault(run: RunGraph, edits: list[_Edit], row: int) -> Hypothesis:
    netlist = run.netlist
    form = edits[0].form
    read = tuple(dict.fromkeys(run.read[:, row].tolist()))
    places = [Place(g.PART, (edit.part,)) for edit in edits]
    if form == SHORTED:
        places.append(Place(g.NODE, read))
    elif (
        form != REVERSED
        and run.outcome[row] != g.LOW
        and (len(edits) == 1 or run.outcome[row] == g.OPEN)
    ):
        # A break or a bad crimp on the way to the part reads the same.
        for end in netlist.parts.ends[:, edits[0].part].tolist():
            pin = next((pin for pin in read if netlist.net_of[pin] == netlist.net_of[end]), None)
            if pin is not None or netlist.net_of[end] == netlist.ground_net:
                places += wires_between(netlist, end, pin)
    diagnosis = SHORT if form == SHORTED else DAMAGED_WIRE
    return Hypothesis(kinds.PART, diagnosis, tuple(places), form, 0, read, ())
