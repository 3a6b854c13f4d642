"""What failed readings say of the tester's leads. No model has a say in this.

A lead that is off passes every reading of insulation, so what was read through it shows nothing.
And a connector that is off fails many nets at once, which the rules can see for themselves.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.evidence import APART
from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.rows import is_open, nodes_of
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import CONTINUITY, EXACT, FAIL, PASS

# To be the set-up's, at least this many nets fail together, and this share of those that were read.
SEVERAL, LEAST_SHARE = 3, 0.25


class Contact(NamedTuple):
    """A tester connector, or the lead to a plug."""

    name: str
    is_connector: bool


@dataclass(frozen=True, eq=False)
class JointFailure:
    """Several nets that failed together through one contact."""

    # Both ends, where the readings can't tell them apart.
    contacts: Sequence[Contact]
    readings: frozenset[Reading]


class Leads:
    """How one test was hooked up, and what failed through each contact."""

    def __init__(self, test: LoggedTest, design: Netlist) -> None:
        self.test, self.design = test, design

    @cached_property
    def contacts(self) -> dict[str, list[Contact]]:
        """By pin: its plug's lead, and then its tester connector if it has one."""
        nodes = self.design.topology.nodes
        pins, plugs = nodes["node"].tolist(), nodes["plug"].fillna(nodes["node"]).tolist()
        connector = self.test.hook_up
        if connector is None:
            connector = dict(nodes[["node", "equipment"]].dropna().to_numpy().tolist())
        leads = {plug: Contact(plug, False) for plug in set(plugs)}
        connectors = {name: Contact(name, True) for name in set(connector.values())}
        return {
            pin: [leads[plug], connectors[connector[pin]]] if pin in connector else [leads[plug]]
            for pin, plug in zip(pins, plugs, strict=True)
        }

    @cached_property
    def pins(self) -> dict[Contact, list[str]]:
        pins = defaultdict(list)
        for pin, contacts in self.contacts.items():
            for contact in contacts:
                pins[contact].append(pin)
        return pins

    @cached_property
    def open_or_high(self) -> frozenset[Reading]:
        """The failures that a bad contact could have caused."""
        return frozenset(
            reading
            for reading in self.test.failed
            if reading.kind == CONTINUITY
            and reading not in self.test.waiting
            and all(pin in self.design.position for pin in reading.ends)
            and all(
                row.qualifier != EXACT or row.ohms > row.max_ohms
                for row in self.test.doubts[reading]
                if row.result == FAIL
            )
        )

    def contacts_of(self, reading: Reading) -> set[Contact]:
        ends = self._both_ends.get(reading, reading.ends)
        return {contact for pin in ends for contact in self.contacts.get(pin, ())}

    @cached_property
    def _both_ends(self) -> dict[Reading, list[str]]:
        """A log with a row for each pin shows a wire's one failure at each of its ends."""
        by_net = defaultdict(list)
        for reading in self.open_or_high:
            if not reading.other:
                by_net[self.design.net[self.design.position[reading.node]]].append(reading)
        pairs = (readings for readings in by_net.values() if len(readings) == 2)
        return {reading: [end.node for end in pair] for pair in pairs for reading in pair}

    def in_doubt(self, set_up: Collection[Reading]) -> set[Contact]:
        """The contacts that may have been bad, if these failures were the set-up's."""
        failed = self.open_or_high.intersection(set_up)
        blamed = self._cover(failed, lambda nets, share: (nets, share), 0)
        touched = {contact for reading in failed for contact in self.contacts_of(reading)}
        unproved = {contact for contact in touched if self._passed.isdisjoint(self.pins[contact])}

        def spares_whole_plugs(contact: Contact) -> bool:
            """Each of its plugs either failed as a whole, or passed with no failure."""
            leads = {self.contacts[pin][0] for pin in self.pins[contact]}
            return all(
                (lead in touched) == self._passed.isdisjoint(self.pins[lead]) for lead in leads
            )

        suspects = {contact for joint in blamed for contact in joint.contacts}
        return unproved | {contact for contact in suspects if not spares_whole_plugs(contact)}

    @cached_property
    def joint_failures(self) -> list[JointFailure]:
        """Those that nothing but a bad contact explains."""
        if not self.open_or_high:
            return []
        joined = [r for r in self.test.failed if r.kind in APART and r.other]
        # A wire that arrives somewhere else isn't open.
        astray = self._nets(nodes_of(joined))
        failed = [r for r in self.open_or_high if astray.isdisjoint(self._nets(r.ends))]
        found = self._cover(failed, lambda nets, share: (share, nets), LEAST_SHARE)
        # Two plugs of one shape that are both open may be swapped, or have each other's labels.
        shapes = {joint: self._open_shapes(joint) for joint in found}
        seen = Counter(shape for of_joint in shapes.values() for shape in of_joint)
        return [
            joint
            for joint in found
            if all(seen[shape] == 1 for shape in shapes[joint]) and not self._shares_a_part(joint)
        ]

    def failed_pins(self, joint: JointFailure) -> set[str]:
        """Those on its contacts."""
        on_contacts = {pin for contact in joint.contacts for pin in self.pins[contact]}
        return nodes_of(joint.readings) & on_contacts

    def _cover(
        self,
        failed: Iterable[Reading],
        order: Callable[[int, float], tuple[float, float]],
        least_share: float,
    ) -> list[JointFailure]:
        """Take the best contact by `order`, then the best for the readings left, and so on."""
        through: dict[Contact, set[Reading]] = defaultdict(set)
        for reading in failed:
            for contact in self.contacts_of(reading):
                through[contact].add(reading)
        scores: dict[Contact, tuple[float, float]] = {}

        def score(contact: Contact) -> None:
            nets = len(self._nets(reading.node for reading in through[contact]))
            if nets >= SEVERAL and nets >= least_share * (read := self._nets_read(contact)):
                scores[contact] = order(nets, nets / read)
            else:
                scores.pop(contact, None)

        # Of two that score alike, the first by name is taken.
        for contact in sorted(through):
            score(contact)
        found: list[JointFailure] = []
        while scores:
            best = max(scores, key=scores.__getitem__)
            taken = frozenset(through[best])
            touched = {c for reading in taken for c in self.contacts_of(reading) if c in scores}
            tied = [c for c in touched if scores[c] == scores[best] and through[c] == taken]
            found.append(JointFailure(sorted(tied), taken))
            for contact in touched:
                through[contact] -= taken
                score(contact)
        return found

    def _nets(self, pins: Iterable[str]) -> set[int]:
        """Nets that parts tie together count as one."""
        return {self._group[pin] for pin in pins if pin in self._group}

    def _nets_read(self, contact: Contact) -> int:
        return len(self._nets(self._read.intersection(self.pins[contact])))

    def _open_shapes(self, joint: JointFailure) -> set[tuple[str | None, int]]:
        """The type and size of each single plug through which its nets were open."""
        rows = (row for reading in joint.readings for row in self.test.doubts[reading])
        if not any(map(is_open, rows)):
            return set()
        types, failed, shapes = self._plug_types, nodes_of(joint.readings), set()
        for contact in joint.contacts:
            leads = {self.contacts[pin][0] for pin in failed.intersection(self.pins[contact])}
            if len(leads) == 1:
                lead = leads.pop()
                shapes.add(
                    (types.get(lead.name), 0 if lead.name in types else len(self.pins[lead]))
                )
        return shapes

    def _shares_a_part(self, joint: JointFailure) -> bool:
        """Whether one part, such as a mate that is apart, would leave too few nets unexplained."""
        nets = self._nets(reading.node for reading in joint.readings)
        shared = Counter(part for net in nets for part in self._parts_on.get(net, ()))
        most = max(shared.values(), default=0)
        return most > 1 and len(nets) - most < SEVERAL

    @cached_property
    def _plug_types(self) -> dict[str, str]:
        return dict(self.design.topology.plugs[["plug", "type"]].dropna().to_numpy().tolist())

    @cached_property
    def _parts_on(self) -> dict[int, set[str]]:
        """By net."""
        parts, on_net = self.design.topology.parts, defaultdict(set)
        for part, pin in zip(parts["part"].tolist(), parts["node"].tolist(), strict=True):
            on_net[self._group[pin]].add(part)
        return on_net

    @cached_property
    def _group(self) -> dict[str, int]:
        return dict(zip(self.design.pins.tolist(), self.design.group.tolist(), strict=True))

    @cached_property
    def _read(self) -> set[str]:
        rows = self.test.readings[self.test.readings["kind"] == CONTINUITY]
        return {*rows["node"].tolist(), *rows["other"].tolist()}

    @cached_property
    def _passed(self) -> set[str]:
        rows = self.test.readings
        rows = rows[(rows["kind"] == CONTINUITY) & (rows["result"] == PASS)]
        return {*rows["node"].tolist(), *rows["other"].tolist()}


def excuses(leads: Mapping[LoggedTest, Leads]) -> dict[LoggedTest, list[JointFailure]]:
    """The joint failures that need nobody's word. Pins that fail so a second time do."""
    pins = {
        test: {pin for joint in its.joint_failures for pin in its.failed_pins(joint)}
        for test, its in leads.items()
    }
    excused = {}
    for test, its in leads.items():
        earlier = [
            other
            for other in leads
            if other is not test and other.replaced_by != test.id and not test.before(other)
        ]
        before = set().union(*(pins[other] for other in earlier))
        joints = [] if test.replaced_by else its.joint_failures
        excused[test] = [joint for joint in joints if before.isdisjoint(its.failed_pins(joint))]
    return excused


def unproved_in(
    test: LoggedTest,
    loose_in: Leads,
    loose: Collection[str],
    touching: Mapping[LoggedTest, Collection[str]],
) -> set[str]:
    """Of the pins that were `loose` in another test, those that may have been so in this one.

    A lead is proved by continuity through it, in this test or in one between the two. `touching`
    has each test's pins with such a pass. A pin that didn't fail itself goes with its connector.
    """
    other = loose_in.test
    between = [
        third
        for third in touching
        if (other.before(third) and third.before(test))
        or (test.before(third) and third.before(other))
    ]
    left = set(loose).difference(touching[test], *(touching[third] for third in between))
    failed = nodes_of(loose_in.open_or_high).intersection(loose)
    proved = {loose_in.contacts[pin][-1] for pin in failed - left}
    return {pin for pin in left if pin in failed or loose_in.contacts[pin][-1] not in proved}
