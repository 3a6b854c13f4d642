"""How unlikely the log is under a set of faults: each check's cost, and what it blames."""

from collections import defaultdict
from collections.abc import Iterable
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from faultgraph_models.wiring.circuit import odds as chances
from faultgraph_models.wiring.circuit.checks import Checks
from faultgraph_models.wiring.circuit.hypothesis import SMALL_NET, Hypothesis
from faultgraph_models.wiring.circuit.odds import Odds
from faultgraph_models.wiring.circuit.state import EditedCircuit
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, FAULTS, PSEUDO_FAULTS, SHORT
from faultgraph_schema.wiring.findings import PART

# A cost, and the fault that explains the check if it failed.
Judgement = tuple[float, Hypothesis | None]
_Judged = list[tuple[int, Judgement]]

# The chances that a misrouted channel reads open, and finds some path through other wiring.
_MISROUTED = (0.98, 0.016)
# The chance that a channel which passed another check fails this one, against one that didn't.
_COMES_AND_GOES = 0.1
# The chances that insulation reads as a short, and as a leak. Swapped leads make no leak.
_LEAKING, _BRIDGED, _SCRAMBLED = (0.25, 0.73), (0.75, 0.2), (0.7, 0.0)
_MISPLACED, _SWAPPED = 0.98, 0.95
# The chance that misplaced wires still fail insulation behind a fault of the set-up.
_SHOWS_THROUGH = 0.7
# The chances that a pair reads joined where its pins are, and where only its nets are.
_PINS_JOINED, _NETS_JOINED = 0.97, 0.2
# A short may come and go, but a misplaced wire stays where it is.
_SURELY = 1 - 1e-6
# A failure that nothing explains is a little less likely than the smallest fault that would.
_UNEXPLAINED = 0.4


class _Trial(NamedTuple):
    """What toggling one fault does to the checks, and the trials that were made from there."""

    judged: _Judged
    further: dict[Hypothesis, "_Trial"]


class Likelihood:
    """`weights` has a row for each check: how far each of FAULTS, and a short, may explain it."""

    def __init__(self, run: RunGraph, checks: Checks, odds: Odds, weights: np.ndarray) -> None:
        netlist = run.netlist
        self.run, self.netlist, self.checks, self.odds = run, netlist, checks, odds
        self.state = EditedCircuit(netlist)
        self._weights = {
            check: dict(zip((*FAULTS, SHORT), row, strict=True))
            for check, row in zip(checks.failed, weights[checks.failed].tolist(), strict=True)
        }
        self._times_read: list[int] = checks.times_read.tolist()
        self._lost: list[bool] = checks.lost.tolist()
        self._misplaced = _MISPLACED * (1 - odds.miswire_leaks), _MISPLACED * odds.miswire_leaks

        self.cost = [0.0] * checks.count
        self.blamed: list[Hypothesis | None] = [None] * checks.count
        self.explained: dict[Hypothesis | None, set[int]] = defaultdict(set)
        # The search tries the same few exchanges from many sides, so each is judged once.
        self._trials: dict[Hypothesis, _Trial] = {}
        self.journal: list[tuple[Hypothesis, _Judged, dict[Hypothesis, _Trial]]] = []
        self.settle(checks.failed)

    def prepare(self, fault: Hypothesis) -> None:
        """Work out what a new candidate bears on."""
        at, outcome = self.checks.at, self.checks.outcome
        if fault.struck:
            fault.checks = frozenset(fault.struck)
            fault.near = [check for check in fault.struck if outcome[check] > g.GOOD]
            return
        fault.nets = frozenset(self.netlist.net_of[pin] for pin in fault.pins)
        joins = fault.leads or fault.moves or fault.bridge or fault.scrambled
        opens = joins or fault.cut or fault.loose or fault.off_parts
        pins = fault.pins
        # Of all the checks at a ground's reference pin, a short bears on those at its other pin.
        if fault.bridge and max(len(at[pin]) for pin in pins) > SMALL_NET:
            pins = (min(pins, key=lambda pin: len(at[pin])),)
        checks = {check for pin in pins for check in at[pin] if opens}
        if joins:
            checks.update(self._of_nets(fault.nets))
        elif fault.leak is not None:
            checks.add(self.checks.first_net + fault.leak)
        checks -= fault.spares
        fault.checks = frozenset(checks)
        # A poor contact or a break makes no short, though it may hide one. A short opens nothing.
        pairs = () if joins else range(self.checks.first_pair, self.checks.first_net)
        continuity = range(self.checks.first_pair) if fault.bridge else ()
        fault.near = sorted(
            c for c in checks if outcome[c] > g.GOOD and c not in pairs and c not in continuity
        )

    def touched(self, fault: Hypothesis) -> frozenset[int]:
        """The checks whose outcome the fault can change, with the other faults as they are."""
        state = self.state
        entangled = [net for net in fault.nets if state.is_entangled(net)]
        if not entangled:
            return fault.checks
        nets = {other for net in entangled for other in state.entangled_with(net)}
        moved = (state.reached_by[pin] for pin in fault.pins if state.reached_by[pin] != pin)
        return fault.checks.union(self._of_nets(nets), *(self.checks.at[pin] for pin in moved))

    def change(self, fault: Hypothesis) -> float:
        """What putting the fault in would add to the readings' cost.

        That also shows which readings speak against it, and which it leaves unexplained.
        """
        if fault not in self._trials:
            self._toggle_and_judge(fault)
            self.state.toggle(fault)
        cost, blamed, outcome = self.cost, self.blamed, self.checks.outcome
        change, fault.against, unhelped = 0.0, 0.0, set()
        for check, (its_cost, to_blame) in self._trials[fault].judged:
            change += its_cost - cost[check]
            if outcome[check] <= g.GOOD:
                fault.against += max(its_cost - cost[check], 0)
            elif to_blame is None and blamed[check] is None:
                unhelped.add(check)
        if unhelped:
            fault.near = [check for check in fault.near if check not in unhelped]
        return change

    def toggle(self, fault: Hypothesis) -> float:
        """Put the fault in or take it out, and return what that adds to the whole cost."""
        if fault in self._trials:
            self.state.toggle(fault)
        else:
            self._toggle_and_judge(fault)
        trial, cost, blamed = self._trials[fault], self.cost, self.blamed
        before = [(check, (cost[check], blamed[check])) for check, _ in trial.judged]
        self.journal.append((fault, before, self._trials))
        self._trials = trial.further
        prior = fault.prior if fault in self.state.faults else -fault.prior
        return self._record(trial.judged) + prior

    def _toggle_and_judge(self, fault: Hypothesis) -> None:
        touched = self.touched(fault)
        self.state.toggle(fault)
        self._trials[fault] = _Trial([(check, self.judge(check)) for check in touched], {})

    def undo(self) -> None:
        """Take back every toggle since the journal was last cleared."""
        while self.journal:
            fault, before, self._trials = self.journal.pop()
            self.state.toggle(fault)
            self._record(before)

    def settle(self, checks: Iterable[int]) -> None:
        """Judge these checks afresh."""
        self._record([(check, self.judge(check)) for check in checks])

    def _record(self, judged: _Judged) -> float:
        cost, blamed, change = self.cost, self.blamed, 0.0
        for check, (its_cost, to_blame) in judged:
            change += its_cost - cost[check]
            cost[check] = its_cost
            if to_blame is not blamed[check]:
                self.explained[blamed[check]].discard(check)
                self.explained[to_blame].add(check)
                blamed[check] = to_blame
        return change

    def judge(self, check: int) -> Judgement:
        if check < self.checks.first_pair:
            return self._continuity(check)
        if check < self.checks.first_net:
            return self._isolation(check)
        return self._insulation(check)

    def _of_nets(self, nets: Iterable[int]) -> Iterable[int]:
        checks = self.checks
        for net in nets:
            if checks.outcome[checks.first_net + net] >= g.GOOD or checks.unnamed[net]:
                yield checks.first_net + net
            yield from checks.pairs_of_net.get(net, ())

    def _continuity(self, check: int) -> Judgement:
        state, net, outcome = self.state, self.netlist.net_of, self.checks.outcome[check]
        first, second = self.checks.pins[check]
        near, far = state.reach[first], state.reach[second]
        # Each cause, with its chances of an open and of a high reading, and its share in the check.
        if self.checks.through[check]:
            # Breaks on the way to a part are left to `parts`, which knows the values.
            astray = [one for one in {first, second} if net[state.reach[one]] != net[one]]
            exchanged = (net[near], net[far]) == (net[second], net[first])
            movers = [mover for one in astray for mover in state.misrouting(one, one)]
            causes = [(mover, *_MISROUTED, 1.0) for mover in dict.fromkeys(movers) if not exchanged]
            cuts = (cut for contact in {near, far} for cut in state.off_parts.get(contact, ()))
            causes += [(cut, cut.open, cut.high, 1.0) for cut in dict.fromkeys(cuts)]
        elif net[near] == net[far if first != second else first]:
            causes = [(cut, cut.open, cut.high, 1.0) for cut in state.cuts_between(near, far)]
        else:
            movers = state.misrouting(first, second)
            causes = [(mover, *_MISROUTED, 1.0) for mover in movers]
        for channel in (first, second) if first != second else (first,):
            for fault in state.loose.get(channel, ()):
                if check in fault.spares:
                    continue
                # One contact holds or fails for all the checks that use it, so they share its cost.
                if outcome == g.GOOD or self._lost[channel]:
                    causes.append((fault, fault.open, fault.high, 1 / self._times_read[channel]))
                else:
                    rarely = _COMES_AND_GOES / self._times_read[channel]
                    causes.append((fault, rarely * fault.open, rarely * fault.high, 1.0))
        for fault in state.striking.get(check, ()):
            causes.append((fault, fault.open, fault.high, 1.0))
        if outcome == g.GOOD:
            if not causes:
                return 0.0, None
            return -sum(share * log(1 - is_open - high) for _, is_open, high, share in causes), None

        weights = self._weights[check]
        shown = {g.OPEN: chances.OPEN_SHARE, g.HIGH: chances.HIGH_SHARE}.get(outcome, 0.55)
        # An open anywhere on the way hides a high resistance.
        closed = [(1 - is_open) ** share for _, is_open, _, share in causes if outcome == g.HIGH]
        all_closed = 1.0
        for chance in closed:
            all_closed *= chance
        rate = (
            chances.PART_FAULTY if self.checks.through[check] else _UNEXPLAINED * self.odds.damage
        )
        total = best = rate * shown * weights[DAMAGED_WIRE] * all_closed
        blamed, either = None, 0.0
        for number, (fault, is_open, high, share) in enumerate(causes):
            if outcome == g.HIGH:
                chance = high**share * all_closed / closed[number]
            else:
                chance = (is_open if outcome == g.OPEN else is_open + high) ** share
            either += chance
            chance *= _weight(fault, weights) ** share
            total += chance
            if chance > best:
                best, blamed = chance, fault
        # A second cause can't make a sure failure surer.
        return -log(total / max(either, 1.0)), blamed

    def _isolation(self, check: int) -> Judgement:
        netlist = self.netlist
        state, net, outcome = self.state, netlist.net_of, self.checks.outcome[check]
        first, second = self.checks.pins[check]
        if outcome == g.GOOD:
            return self._read_apart(check), None
        causes = [(fault, _PINS_JOINED * seen) for fault, seen in state.joining(first, second)]
        if not causes:
            small, large = sorted((net[first], net[second]), key=netlist.net_sizes.__getitem__)
            strangers = state.strangers(small) if state.is_entangled(small) else ()
            touching = (pair for pair in strangers if net[pair[1]] == large)
            causes = [
                (f, _NETS_JOINED * seen) for pair in touching for f, seen in state.joining(*pair)
            ]
        for pin, other in ((first, second), (second, first)):
            scrambling = [fault for fault in state.loose.get(pin, ()) if fault.scrambled]
            causes += [(fault, _NETS_JOINED) for fault in scrambling if net[other] in fault.nets]
        if outcome == g.LEAKY:
            causes = [(fault, chance) for fault, chance in causes if fault.bridge]
        causes += [(fault, fault.leaky) for fault in state.striking.get(check, ())]
        return _likeliest(causes, _UNEXPLAINED * chances.FAR_NETS_SHORTED, self._weights[check])

    def _read_apart(self, check: int) -> float:
        """The cost of a pair's pass. It rules out misplaced wires that would join the two."""
        state, (first, second) = self.state, self.checks.pins[check]
        joining, near, far = state.joining(first, second), state.reach[first], state.reach[second]
        ohmic = self.netlist.point_ohmic
        if not joining and ohmic[near] == ohmic[far] and ohmic[first] != ohmic[second]:
            # They would meet through a part, or through what the program gives a range for.
            joining = [(fault, 1.0) for fault in state.misrouting(first, second)]
        seen = [chance * (_PINS_JOINED if one.bridge else _SURELY) for one, chance in joining]
        seen += [fault.leaky for fault in state.striking.get(check, ())]
        return -log(1 - max(seen, default=0))

    def _insulation(self, check: int) -> Judgement:
        state, outcome = self.state, self.checks.outcome[check]
        net = check - self.checks.first_net
        causes = {fault: self._lowering(fault) for fault in state.lowering.get(net, ())}
        joined = 0.0
        if (self.checks.unnamed[net] or (not causes and state.lead_fault)) and state.is_entangled(
            net
        ):
            for pair in state.strangers(net):
                for fault, seen in state.joining(*pair):
                    if fault.leads and fault.shows and seen >= joined:
                        causes[fault] = _SWAPPED * seen, 0.0
                    joined = max(joined, seen)
                if joined == 1:
                    break
        silence = -log(1 - self.odds.scan_lists * joined) if self.checks.unnamed[net] else 0.0
        striking = state.striking.get(check, ())
        if outcome == g.GOOD and striking:
            silence -= sum(log(1 - fault.leaky) for fault in striking)
        if outcome == g.GOOD and causes:
            pins = self.netlist.net_pins[net][:2]
            hidden = any(state.loose.get(pin) or pin in state.lead_fault for pin in pins)
            fails = (
                sum(shown) * (_SHOWS_THROUGH if hidden and fault.moves else 1)
                for fault, shown in causes.items()
            )
            return silence - sum(log(1 - chance) for chance in fails), None
        if outcome <= g.GOOD:
            return silence, None
        leaky = outcome == g.LEAKY
        failing = [(fault, shown[leaky]) for fault, shown in causes.items()]
        failing += [(fault, fault.leaky) for fault in striking]
        unexplained = _UNEXPLAINED * chances.LEAK * _LEAKING[leaky]
        cost, blamed = _likeliest(failing, unexplained, self._weights[check])
        return silence + cost, blamed

    def _lowering(self, fault: Hypothesis) -> tuple[float, float]:
        if fault.leak is not None:
            return _LEAKING
        if fault.moves:
            return self._misplaced
        return _BRIDGED if fault.bridge else _SCRAMBLED


def _weight(fault: Hypothesis, weights: dict[str, float]) -> float:
    """The network knows nothing of parts. A wide fault's many checks would repeat one opinion."""
    if fault.kind == PART:
        return 1.0
    return weights[fault.diagnosis] ** (1 / sqrt(len(fault.near) or 1) if fault.struck else 1)


def _likeliest(
    causes: list[tuple[Hypothesis, float]], unexplained: float, weights: dict[str, float]
) -> Judgement:
    """Where a real fault can account for a failure too, it is the one that is blamed."""
    possible = [
        (fault, chance * _weight(fault, weights))
        for fault, chance in causes
        if chance > 20 * unexplained
    ]
    unexplained *= weights[DAMAGED_WIRE]
    if not possible:
        return -log(unexplained), None
    blamed, _ = max(possible, key=lambda c: (c[0].diagnosis not in PSEUDO_FAULTS, c[1]))
    return -log(unexplained + max(chance for _, chance in possible)), blamed
