"""Faults of parts: open breakers and mates, and resistors, coils and diodes that read wrong."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.branches import branches, wires_between
from faultgraph_models.wiring.circuit.clues import Clues
from faultgraph_models.wiring.circuit.design import Design
from faultgraph_models.wiring.circuit.fault import Fault, Place
from faultgraph_rules.wiring.design.resistances import Network
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, SHORT
from faultgraph_schema.wiring.parts import DIODE_PART, RESISTIVE

OPEN, MISSING, SHORTED, WRONG_VALUE = "open", "missing or open", "shorted", "of the wrong value"
REVERSED, OPEN_OR_REVERSED = "reversed", "open or reversed"

# A prediction fits a reading within this share, and this many ohms of wire.
_FIT_SHARE, _FIT_OHMS = 0.15, 3.0
# A part that has lost more than this share of its resistance is shorted, and so is a diode that
# drops fewer volts than this.
_SHORTED_SHARE, _SHORTED_VOLTS = 0.8, 0.15


def open_links(clues: Clues) -> Iterator[Fault]:
    """A breaker, fuse, contact or mate that is open parts every net that runs through it."""
    design, checks = clues.design, clues.checks
    puzzling = {design.net[pin] for check in clues.continuity for pin in checks.pins[check]}
    for name, links in design.switching.items():
        if puzzling.isdisjoint(links.values()):
            continue
        cut: list[int] = []
        off_parts = [pin for link, net in links.items() for pin in _off_parts(design, net, link)]
        places, slots = [Place(g.CONDUCTOR, (min(links),))], [(kinds.PART, name)]
        for link, net in links.items():
            order, found = branches(design, net)
            for branch in found:
                if any(place.wire == link for place in branch.places):
                    cut += branch.side(order)
                    # On a single net, a break in its wires would read the same.
                    places += [p for p in branch.places if p.wire != link and len(links) == 1]
        prior = odds.cost(odds.LEFT_OPEN[design.view.wire_kinds[min(links)]])
        if cut or off_parts:
            yield Fault(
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


def _off_parts(design: Design, net: int, link: int) -> Iterator[int]:
    """The pins that reach their net's valued parts only through this conductor."""
    ends = design.part_pins[design.nets[design.part_pins] == net].tolist()
    for pin in design.net_pins[net] if ends and net != design.ground else ():
        if all(any(p.wire == link for p in wires_between(design, end, pin)) for end in ends):
            yield pin


def valued_faults(design: Design, rows: list[int]) -> Iterator[tuple[Fault, list[int]]]:
    """For failed readings through parts: each fault, and the readings that it accounts for."""
    circuit, left = _Circuit(design), dict.fromkeys(rows)
    while left:
        row = next(iter(left))
        edits = circuit.edits(row, list(left)) or circuit.between_its_nets(row, list(left))
        explained = edits[0].explains if edits else [row]
        for one in explained:
            del left[one]
        if edits:
            yield _as_fault(design, edits, row), explained


@dataclass(frozen=True)
class _Edit:
    part: int
    form: str
    explains: list[int]


class _Circuit:
    """The valued parts between nets. A change to one part is a rank-one change to its solution."""

    def __init__(self, design: Design) -> None:
        self.view = view = design.view
        parts = view.graph[g.PART]
        self.kinds, self.value = parts.kind, np.asarray(parts.value)
        self.near, self.far = design.nets[design.part_pins]
        self.resistive = np.isin(self.kinds, RESISTIVE)
        ends = self.near[self.resistive], self.far[self.resistive]
        self.network = Network(design.net_count, *ends, self.value[self.resistive])
        self.between = self.network.between
        self.one, self.other = design.nets[view.read]
        self.other[view.read[0] == view.read[1]] = design.ground
        self.rows = np.flatnonzero(view.through & ~view.of_diode)

    def edits(self, row: int, failed: list[int]) -> list[_Edit]:
        """The changes to one resistance that fit this reading, and the most others. They tie."""
        view, found = self.view, defaultdict(list)
        parts = np.flatnonzero(self.resistive)
        if view.of_diode[row]:
            return []
        for part in parts[self._share(np.array([row]), parts) > 1e-9].tolist():
            share = self._share(self.rows, np.array([part]))
            rows, share = self.rows[share > 1e-9], share[share > 1e-9]
            whole = self.between(self.one[rows], self.other[rows])
            across, value = self.between(self.near[[part]], self.far[[part]])[0], self.value[part]
            at = int(np.flatnonzero(rows == row)[0])
            with np.errstate(divide="ignore", invalid="ignore"):
                fall = whole[at] - view.value[row]
                fitted = 1 / (1 / value + fall / (share[at] - fall * across))
                forms = [(MISSING, whole + share / np.round(value - across, 9).clip(0))]
                forms.append((SHORTED, whole - share / across))
                if fitted > 0 and abs(fall) > _FIT_OHMS / 100:
                    form = SHORTED if fitted < (1 - _SHORTED_SHARE) * value else WRONG_VALUE
                    forms.append((form, whole - share / share[at] * fall))
            for rarity, (form, predicted) in enumerate(forms):
                fits = self._fits(rows, predicted)
                explains = rows[fits & np.isin(rows, failed)].tolist()
                against = (~fits & (view.outcome[rows] <= g.ASSUMED)).sum()
                if fits[at] and not self._fits(rows, whole)[at] | (against > len(explains)):
                    found[against - len(explains), rarity].append(_Edit(part, form, explains))
        return found[min(found)] if found else []

    def between_its_nets(self, row: int, failed: list[int]) -> list[_Edit]:
        """Where no resistance is predicted, or no one change fits: what lies straight between."""
        view, nets = self.view, {self.one[row], self.other[row]}
        rows = [one for one in failed if {self.one[one], self.other[one]} == nets]
        parts = np.flatnonzero(np.isin(self.near, list(nets)) & np.isin(self.far, list(nets)))
        sound = self.between(self.one[rows], self.other[rows])
        if np.isfinite(sound).all() and self._fits(np.array(rows), sound).all():
            return []  # it reads as designed, so its limit is what is wrong
        is_low, is_open = (view.outcome[rows] == one for one in (g.LOW, g.OPEN))
        form = SHORTED if is_low.all() else MISSING if is_open.all() else WRONG_VALUE
        if len(diodes := parts[self.kinds[parts] == DIODE_PART]) and view.of_diode[row]:
            drops = (view.value[rows] > _SHORTED_VOLTS) & ~is_open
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
        view = self.view
        value, least, most = view.value[rows], view.least[rows], view.most[rows]
        is_close = abs(predicted - value) <= _FIT_SHARE * value + np.minimum(_FIT_OHMS, value)
        inside = ~(predicted < least - _FIT_OHMS) & ~(predicted > most + _FIT_OHMS)
        return np.select(
            [view.outcome[rows] <= g.ASSUMED, view.outcome[rows] == g.OPEN, np.isnan(value)],
            [inside, np.isinf(predicted), ~inside],
            is_close,
        )


def _as_fault(design: Design, edits: list[_Edit], row: int) -> Fault:
    view, form = design.view, edits[0].form
    read = tuple(dict.fromkeys(view.read[:, row].tolist()))
    places = [Place(g.PART, (edit.part,)) for edit in edits]
    if form == SHORTED:
        places.append(Place(g.NODE, read))
    elif (
        form != REVERSED
        and view.outcome[row] != g.LOW
        and (len(edits) == 1 or view.outcome[row] == g.OPEN)
    ):
        # A break or a bad crimp on the way to the part reads the same.
        for end in design.part_pins[:, edits[0].part].tolist():
            pin = next((pin for pin in read if design.net[pin] == design.net[end]), None)
            if pin is not None or design.net[end] == design.ground:
                places += wires_between(design, end, pin)
    diagnosis = SHORT if form == SHORTED else DAMAGED_WIRE
    return Fault(kinds.PART, diagnosis, tuple(places), form, 0, read, ())
