"""What the candidates are drawn from: the failed checks that nothing explains well yet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from faultgraph_models.wiring.circuit.groups import RunGroups
from faultgraph_models.wiring.circuit.hypothesis import SMALL_NET, Hypothesis
from faultgraph_models.wiring.circuit.likelihood import Likelihood
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import PSEUDO_FAULTS
from faultgraph_schema.wiring.findings import Symptom

# A failed check that costs more than this wants a better explanation.
PUZZLING = 1.5
# A fault that explains this many checks has no narrow rival.
MANY = 14
# Only a fault that covers most of so many checks could stand in for the one that explains them.
VERY_MANY = 300


class Clues:
    def __init__(self, likelihood: Likelihood, groups: RunGroups) -> None:
        self.groups = groups
        self.likelihood, self.state, self.odds = likelihood, likelihood.state, likelihood.odds
        self.run, self.checks = likelihood.run, likelihood.checks
        self.netlist, self.aircraft = self.run.netlist, self.run.aircraft
        netlist, checks = self.netlist, self.checks
        self.lost: list[bool] = self._lost().tolist()
        self.read: list[bool] = (checks.times_read > 0).tolist()
        # A wide fault that is left with few failures may have been chosen too soon.
        weak = {
            f for f in self.state.faults if len(f.pins) > 3 and len(likelihood.explained[f]) < MANY
        }
        costs, blamed = likelihood.cost, likelihood.blamed
        puzzling = [c for c in checks.failed if costs[c] > PUZZLING or blamed[c] in weak]
        # Nothing can be seen behind a break at the pin that a whole ground is read from.
        blind = {f for f in self.state.faults if f.cut and len(likelihood.explained[f]) > VERY_MANY}
        puzzling = [check for check in puzzling if blamed[check] not in blind]
        self.puzzling = np.zeros(checks.count, bool)
        self.puzzling[puzzling] = True
        self.continuity = [check for check in puzzling if check < checks.first_pair]
        self.pairs = [check for check in puzzling if checks.first_pair <= check < checks.first_net]
        self.nets = [check - checks.first_net for check in puzzling if check >= checks.first_net]

        pins = {pin for check in self.continuity for pin in checks.pins[check]}
        nets = {*self.nets, *(netlist.net_of[pin] for c in self.pairs for pin in checks.pins[c])}
        pins.update(pin for net in nets for pin in netlist.net_pins[net][:SMALL_NET])
        # By plug. Nothing can be seen through a dead channel.
        self.suspects: dict[int, list[int]] = defaultdict(list)
        for pin in sorted(pins):
            if self.state.live(pin) > 0.05 or weak.issuperset(self.state.loose[pin]):
                self.suspects[self.aircraft.plug_of[pin]].append(pin)

    def _lost(self) -> np.ndarray:
        """A pin that fails only since every reading is high is no clue to any other fault."""
        checks, lost = self.checks, self.checks.lost
        for fault in self.state.faults:
            if fault.struck and fault.high:
                ends = checks.ends[:, sorted(self.likelihood.explained[fault])]
                lost = lost & (np.bincount(ends.ravel(), minlength=len(lost)) == 0)
        return lost

    @cached_property
    def is_struck(self) -> np.ndarray:
        """By check: whether a fault that strikes a whole group explains it well."""
        struck = np.zeros(self.checks.count, bool)
        for fault in self.state.faults:
            if fault.struck and not fault.open and len(self.likelihood.explained[fault]) >= MANY:
                struck[list(self.likelihood.explained[fault])] = True
        return struck

    @cached_property
    def is_broken(self) -> np.ndarray:
        """By net: whether it reads open. Then misplaced wires may be why its insulation fails."""
        blamed, broken = self.likelihood.blamed, np.zeros(self.netlist.net_count, bool)
        opens = np.flatnonzero(self.groups.showing[Symptom.OPEN]).tolist()
        own = [check for check in opens if not ((fault := blamed[check]) and fault.struck)]
        broken[self.groups.net_of_check[own]] = True
        return broken

    def insulation(self, net: int) -> int:
        return self.checks.outcome[self.checks.first_net + net]

    def lost_share(self, pins: Sequence[int]) -> float:
        """The share of these pins that failed all their continuity, of those that were read."""
        read = sum(map(self.read.__getitem__, pins))
        return sum(map(self.lost.__getitem__, pins)) / max(read, 1)

    def mostly_read(self, pins: Sequence[int]) -> bool:
        """A few failed pins say nothing of a whole plug or connector while the rest are unread."""
        netlist = self.netlist
        unread = [pin for pin in pins if not self.read[pin]]
        read = len(pins) - len(unread)
        if self.aircraft.edges[g.WIRE].size:  # a spare cavity can't be read
            unread = [pin for pin in unread if len(netlist.net_pins[netlist.net_of[pin]]) > 1]
        return read > len(unread)

    def mostly_tested(self, pins: Sequence[int]) -> bool:
        """As `mostly_read`, by readings of any kind."""
        tested = self.run.result[pins] != g.UNTESTED
        could_be = self.netlist.has_far_end[pins] if self.run.has_wires else True
        return bool(tested.sum() > (~tested & could_be).sum())

    def showing_or_not(self, fault: Hypothesis, chance: float) -> Iterator[Hypothesis]:
        """A fault that joins nets, as it fails their insulation and as it doesn't."""
        nets = {self.netlist.net_of[pin] for pin in fault.pins}
        seen = [outcome for outcome in map(self.insulation, nets) if outcome >= g.GOOD]
        if not seen:
            yield fault
            return
        # Swapped leads can short two nets, but make no leak.
        in_set_up = fault.diagnosis in PSEUDO_FAULTS
        failed = seen.count(g.SHORTED) if in_set_up else len(seen) - seen.count(g.GOOD)
        if 4 * failed >= len(seen):
            yield replace(fault, shows=True, prior=fault.prior + cost(chance))
        if 2 * seen.count(g.SHORTED) <= len(seen) and not (
            fault.moves and 4 * failed > 3 * len(seen)
        ):
            yield replace(fault, prior=fault.prior + cost(1 - chance))

    @cached_property
    def arrivals(self) -> list[tuple[int, int]]:
        """From the pairs found joined: a channel, and a contact that it seems to meet."""
        netlist = self.netlist
        reach = self.state.reach
        found = []
        for check in self.pairs:
            first, second = self.checks.pins[check]
            for named, source in ((first, second), (second, first)):
                contacts = netlist.net_pins[netlist.net_of[reach[source]]]
                if len(contacts) > SMALL_NET:
                    found += [
                        (named, one)
                        for one in self._lost_near(named, netlist.net_of[reach[source]])
                    ]
                elif netlist.net_sizes[netlist.net_of[named]] > SMALL_NET:
                    # A scan names a ground by any one of its pins.
                    found += [
                        (one, c)
                        for c in contacts
                        for one in self._lost_near(c, netlist.net_of[named])
                    ]
                else:
                    found += [(named, one) for one in contacts if one != reach[source]]
        return found

    def _lost_near(self, pin: int, net: int) -> list[int]:
        """A large net's lost pins that lie on this pin's plug, or on a look-alike."""
        aircraft = self.aircraft
        plug = aircraft.plug_of[pin]
        pins = (
            one for near in (plug, *aircraft.metres_to[plug]) for one in aircraft.plug_pins(near)
        )
        return [one for one in pins if self.netlist.net_of[one] == net and self.lost[one]][
            :SMALL_NET
        ]


def rings(step: dict[int, int]) -> Iterator[list[int]]:
    """Each cycle that the steps make, or would make if a chain of them were closed."""
    heads = sorted(step.keys() - step.values())
    seen: set[int] = set()
    for start in (*heads, *step):
        ring, at = [], start
        while at is not None and at not in seen:
            seen.add(at)
            ring.append(at)
            at = step.get(at)  # type: ignore[assignment]
        if len(ring) > 2:
            yield ring
