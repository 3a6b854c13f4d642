"""What touches what, once some faults have edited the design."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice

from faultgraph_models.wiring.circuit.hypothesis import SMALL_NET, Hypothesis
from faultgraph_rules.wiring.design.netlist import Netlist

# On a large net, this many pins stand for the rest when asking what else it touches.
_WITNESSES = 6


class EditedCircuit:
    def __init__(self, netlist: Netlist) -> None:
        self.netlist, self.net = netlist, netlist.net_of
        # The chosen faults, in the order in which they came.
        self.faults: dict[Hypothesis, None] = {}
        self.taken: dict[Hashable, Hypothesis] = {}

        identity = range(netlist.pin_count)
        # Channel to cavity, and cavity to contact. `reach` is both in turn.
        self.lead, self._held, self.reach = list(identity), list(identity), list(identity)
        self._led_from, self.reached_by = list(identity), list(identity)
        self.lead_fault: dict[int, Hypothesis] = {}
        self.move_fault: dict[int, Hypothesis] = {}

        # By channel; by the one contact that a cut parts; and the rest by net.
        self.loose: dict[int, list[Hypothesis]] = defaultdict(list)
        self._cut_pins: dict[int, list[Hypothesis]] = defaultdict(list)
        self.off_parts: dict[int, list[Hypothesis]] = defaultdict(list)
        self._cut_nets: dict[int, list[Hypothesis]] = defaultdict(list)
        self._bridges: dict[int, list[Hypothesis]] = defaultdict(list)
        # By check, the faults that strike it directly.
        self.striking: dict[int, list[Hypothesis]] = defaultdict(list)
        # The faults that lower a net's insulation by themselves.
        self.lowering: dict[int, list[Hypothesis]] = defaultdict(list)
        # By net: its channels that reach another net, and its contacts that another's reach.
        self._strays: dict[int, set[int]] = defaultdict(set)
        self._visited: dict[int, set[int]] = defaultdict(set)

    def toggle(self, fault: Hypothesis) -> None:
        """Put the fault in, or take it out."""
        on = fault not in self.faults
        if on:
            self.faults[fault] = None
            self.taken.update(dict.fromkeys(fault.slots, fault))
        else:
            del self.faults[fault]
            for slot in fault.slots:
                del self.taken[slot]

        lists = [self.loose[channel] for channel in fault.loose] if fault.loose else []
        if fault.struck:
            lists += [self.striking[check] for check in fault.struck]
        if fault.off_parts:
            lists += [self.off_parts[contact] for contact in fault.off_parts]
        if len(fault.cut) == 1:
            lists.append(self._cut_pins[min(fault.cut)])
        elif fault.cut:
            lists += [self._cut_nets[net] for net in fault.nets]
        if fault.bridge:
            lists += [self._bridges[net] for net in fault.bridge]
        if fault.leak is not None or (fault.shows and not fault.leads):
            lists += [self.lowering[net] for net in fault.nets]
        for faults in lists:
            (faults.append if on else faults.remove)(fault)
        if fault.leads or fault.moves:
            self._reroute(fault, on)

    def _reroute(self, fault: Hypothesis, on: bool) -> None:
        net = self.net
        channels = [channel for channel, _ in fault.leads]
        channels += [self._led_from[cavity] for cavity, _ in fault.moves]
        for channel in channels:
            contact = self.reach[channel]
            self._strays[net[channel]].discard(channel)
            self._visited[net[contact]].discard(contact)
        for pairs, mapping, blamed in (
            (fault.leads, self.lead, self.lead_fault),
            (fault.moves, self._held, self.move_fault),
        ):
            for source, target in pairs:
                mapping[source] = target if on else source
                if on:
                    blamed[source] = fault
                else:
                    del blamed[source]
        for channel in channels:
            self._led_from[self.lead[channel]] = channel
            contact = self.reach[channel] = self._held[self.lead[channel]]
            self.reached_by[contact] = channel
            if net[contact] != net[channel]:
                self._strays[net[channel]].add(channel)
                self._visited[net[contact]].add(contact)

    def cuts_between(self, first: int, second: int) -> list[Hypothesis]:
        """Of two contacts of one net. A contact given twice is read against the rest of it."""
        cuts = [*self._cut_pins.get(first, ())]
        if second != first:
            cuts += self._cut_pins.get(second, ())
        for fault in self._cut_nets.get(self.net[first], ()):
            if (first in fault.cut) != (second != first and second in fault.cut):
                cuts.append(fault)
        return cuts

    def misrouting(self, first: int, second: int) -> list[Hypothesis]:
        """The faults that lead these two channels off their net, or onto one net."""
        net, lead = self.net, self.lead
        by_design, by_leads = net[first] == net[second], net[lead[first]] == net[lead[second]]
        if by_design != by_leads or (first == second and net[lead[first]] != net[first]):
            one, other = self.lead_fault.get(first), self.lead_fault.get(second)
        else:
            one, other = self.move_fault.get(lead[first]), self.move_fault.get(lead[second])
        if one and other and one is not other:
            return [one, other]
        return [one] if one else [other] if other else []

    def joining(self, first: int, second: int) -> list[tuple[Hypothesis, float]]:
        """What joins two channels of different nets, and the chance that a meter sees it."""
        near, far = self.reach[first], self.reach[second]
        if self.net[near] != self.net[far]:
            # A short is never ruled out by a poor contact, since that could hide it for good.
            return [
                (bridge, 1.0) for bridge in self._bridged(self.net[near]).get(self.net[far], ())
            ]
        for cut in self.cuts_between(near, far):
            if cut.open > cut.high:
                return []
        seen = self.live(first) * self.live(second)
        return [(fault, seen) for fault in self.misrouting(first, second)]

    def live(self, channel: int) -> float:
        chance = 1.0
        for fault in self.loose.get(channel, ()):
            chance *= 1 - fault.open
        return chance

    def strangers(self, net: int) -> Iterator[tuple[int, int]]:
        """Pairs of channels that may touch: one of this net, and one of another."""
        nets, pins_of, reached_by = self.net, self.netlist.net_pins, self.reached_by
        channels = pins_of[net]
        if len(channels) > _WITNESSES:
            channels = [*channels[:2], *islice(self._strays.get(net, ()), _WITNESSES)]
        for own in channels:
            home = nets[self.reach[own]]
            for one in self._bridged(home) if self._bridges.get(home) else (home,):
                contacts = pins_of[one]
                if len(contacts) > _WITNESSES:
                    contacts = [*contacts[:2], *islice(self._visited.get(one, ()), SMALL_NET)]
                for contact in contacts:
                    if nets[reached_by[contact]] != net:
                        yield own, reached_by[contact]

    def is_entangled(self, net: int) -> bool:
        return bool(self._strays.get(net) or self._visited.get(net) or self._bridges.get(net))

    def entangled_with(self, net: int) -> set[int]:
        if len(self.netlist.net_pins[net]) > SMALL_NET:
            return {net}
        return {
            *self._bridged(net),
            *(self.net[self.reach[channel]] for channel in self._strays.get(net, ())),
            *(self.net[self.reached_by[contact]] for contact in self._visited.get(net, ())),
        }

    def _bridged(self, net: int) -> dict[int, tuple[Hypothesis, ...]]:
        """The nets that bridges join to this one, each with the bridges on the way."""
        ways: dict[int, tuple[Hypothesis, ...]] = {net: ()}
        found = [net]
        for at in islice(found, SMALL_NET):
            if at != net and len(self.netlist.net_pins[at]) > SMALL_NET:
                continue  # `Checks` counts a pair that meets through a ground as one with it
            for bridge in self._bridges.get(at, ()):
                for other in bridge.bridge or ():
                    if other not in ways:
                        ways[other] = (*ways[at], bridge)
                        found.append(other)
        return ways
