"""A design with its pins, conductors and nets numbered once, for the rules and the models alike."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.connectivity import components, members
from faultgraph_rules.wiring.design.resistances import Network, ValuedParts, wire_limit, wire_ohms
from faultgraph_schema.wiring.parts import GROUND_STUD, MATE, SWITCHING, VALUED, ZERO_OHM
from faultgraph_schema.wiring.tables import CONTINUITY, INSULATION, NO_ACCESS, SPLICE, Topology

NO_NET = NO_PIN = -1
# The kinds of conductor that are no parts.
WIRE, STRUCTURE = "wire", "structure"
# A terminal of such a name is the structure, which a tester can clip to.
GROUND_NAME = re.compile(r"(?i)(?:gnd|ground|earth|chassis|structure|airframe|masse)[ _]?[0-9]*")


class Netlist:
    """Pins are the rows of `topology.nodes`. A net is the pins that conductors join.

    Conductors are the wires in the order of their names, the two-pin zero-ohm parts, any implied
    wires, and last the structure. *Points* count on from pins: conductor c is `pin_count + c`.
    An array has a value for each pin, unless its name or comment says otherwise.
    """

    def __init__(
        self,
        topology: Topology,
        whole: "Netlist | None" = None,
        implied: Sequence[tuple[int, int]] = (),
    ) -> None:
        """`implied` are pairs of pins that only a log says are wired. Those wires have no name."""
        self.topology = topology
        # With the wires that `without` took out.
        self.whole = whole or self
        self.pins = pd.Index(topology.nodes["node"], dtype=object)
        self.pin_count = len(self.pins)

        parts = topology.parts
        near, far = self.places(parts["node"]), self.places(parts["other"])
        self.reachable, self.joint, ground_terminals = self._terminals(near, far)
        valued = parts["kind"].isin(VALUED).to_numpy()
        self.parts = ValuedParts(parts[valued], self.joint[near[valued]], self.joint[far[valued]])

        names, kinds = (parts[name].to_numpy(dtype=object) for name in ("part", "kind"))
        wire, wire_names = pd.factorize(topology.wires["wire"], sort=True)
        links = np.flatnonzero(np.isin(kinds, ZERO_OHM) & (far >= 0))
        self.conductor_names = np.array(
            [*wire_names.tolist(), *names[links], *[""] * len(implied), STRUCTURE], object
        )
        self.conductor_kinds = np.full(len(self.conductor_names), WIRE, object)
        link = len(wire_names) + np.arange(len(links))
        self.conductor_kinds[link], self.conductor_kinds[-1] = kinds[links], STRUCTURE
        # For each wire, one of its rows in `topology.wires`.
        self.wire_rows = np.unique(wire, return_index=True)[1]
        conductors = len(self.conductor_names)
        self.point_count = self.pin_count + conductors
        # The structure as a conductor, and as a point.
        self.structure_conductor, self.structure = conductors - 1, self.point_count - 1

        studs = np.append(near[kinds == GROUND_STUD], ground_terminals)
        nameless = len(wire_names) + len(links) + np.arange(len(implied))
        pin, conductor = np.hstack(
            [
                [self.places(topology.wires["node"]), wire],
                [near[links], link],
                [far[links], link],
                [np.array(implied, int).ravel(), nameless.repeat(2)],
                [studs, np.full(len(studs), self.structure_conductor)],
            ]
        )
        codes = np.unique(self.joint[pin] * conductors + conductor)
        # [2, ends]: a pin, and a conductor that ends on it.
        self.ends = np.array(np.divmod(codes, conductors), dtype=int)

        net = components(self.point_count, self.ends[0], self.pin_count + self.ends[1])
        net[: self.pin_count] = net[self.joint]
        # A pin with no wire is a net by itself.
        self.point_net = pd.factorize(net)[0]
        # Parts widen a net to a group. Within an ohmic group, current passes either way.
        self.point_group = self._tied_by(np.ones_like(self.parts.diode))
        self.point_ohmic = self._tied_by(~self.parts.diode)
        self.net, self.group = self.point_net[: self.pin_count], self.point_group[: self.pin_count]
        self.net_count = int(self.net.max(initial=-1)) + 1

        used = np.concatenate([self.ends[0], near, far[far >= 0]])
        self.wired = self.reachable & np.isin(self.net, self.net[used])
        self.on_structure = self.net == self.point_net[self.structure]
        # Tied to the structure by wires or parts, so that it owes no insulation.
        self.grounded = self.group == self.point_group[self.structure]
        self._without: dict[frozenset[str], Netlist] = {}

    def _terminals(self, near: np.ndarray, far: np.ndarray) -> tuple[np.ndarray, ...]:
        """Whether a tester reaches each pin, each pin's joint, and the pins that are structure."""
        plugs, parts = self.topology.plugs, self.topology.parts
        plug, names = pd.factorize(self.topology.nodes["plug"].fillna(""))
        on_splice = names.isin(plugs["plug"][plugs["type"] == SPLICE])[plug]
        is_mate = (parts["kind"] == MATE).to_numpy()
        mated = np.isin(plug, plug[np.append(near[is_mate], far[is_mate])])
        hidden = on_splice | mated | names.isin(parts["part"])[plug]
        lone = np.flatnonzero(np.bincount(plug) == 1)
        is_structure = np.isin(plug, [at for at in lone if GROUND_NAME.fullmatch(names[at])])
        has_access = (self.topology.nodes["access"] != NO_ACCESS).to_numpy()

        # A splice or a terminal block is one joint, so its first pin stands for all of them.
        joint = np.arange(self.pin_count)
        blocks = near[far < 0], parts["part"].to_numpy(dtype=object)[far < 0]
        for pins, owner in ((np.flatnonzero(on_splice), plug[on_splice]), blocks):
            _, first, number = np.unique(owner, return_index=True, return_inverse=True)
            joint[pins] = pins[first][number]
        return (~hidden | is_structure) & has_access, joint, np.flatnonzero(is_structure)

    def _tied_by(self, parts: np.ndarray) -> np.ndarray:
        net = self.point_net
        if not parts.any():
            return net
        ends = net[self.parts.near[parts]], net[self.parts.far[parts]]
        return components(self.point_count, *ends)[net]

    @cached_property
    def position(self) -> dict[str, int]:
        """Each pin's number, by its name."""
        return dict(zip(self.pins.tolist(), range(self.pin_count), strict=True))

    def places(self, names: np.ndarray | pd.Series) -> np.ndarray:
        """The number of each of these pins, or NO_PIN."""
        return np.fromiter(map(self.position.get, names.tolist(), repeat(NO_PIN)), int, len(names))

    def marked(self, names: Collection[str]) -> np.ndarray:
        """A mask of these pins."""
        mask = np.zeros(self.pin_count, bool)
        mask[[self.position[name] for name in names if name in self.position]] = True
        return mask

    def whole_nets(self, mask: np.ndarray) -> np.ndarray:
        """The mask, widened to every pin of the nets that it touches."""
        return np.bincount(self.net, mask)[self.net] > 0

    def by_name(self, groups: np.ndarray) -> pd.Series:
        """`net` or `group` for the reachable pins, counted from 0. NO_NET for an empty pin."""
        numbers = np.full(self.pin_count, NO_NET)
        numbers[self.wired] = pd.factorize(groups[self.wired])[0]
        return pd.Series(numbers[self.reachable], self.pins[self.reachable].astype("str"))

    @cached_property
    def side(self) -> np.ndarray:
        """The same as `net`, but NO_PIN for the one net that is the structure."""
        return np.where(self.on_structure, NO_PIN, self.net)

    @cached_property
    def plug(self) -> np.ndarray:
        """A number for each pin's plug."""
        return pd.factorize(self.topology.nodes["plug"].fillna(self.topology.nodes["node"]))[0]

    @cached_property
    def hooked_up(self) -> np.ndarray:
        """The pins that the design puts on a tester connector."""
        return self.topology.nodes["equipment"].notna().to_numpy()

    @cached_property
    def net_sizes(self) -> np.ndarray:
        """By net, how many of its pins a tester reaches."""
        return np.bincount(self.net[self.reachable], minlength=self.net_count)

    @cached_property
    def net_of(self) -> list[int]:
        """`net` as a list, which Python indexes several times faster."""
        return self.net.tolist()

    @cached_property
    def net_pins(self) -> list[list[int]]:
        """By net, the pins that a tester reaches."""
        pins = np.flatnonzero(self.reachable)
        return members(self.net[pins], self.net_count, pins)

    @cached_property
    def ground_net(self) -> int:
        """The net that the structure is part of, or NO_NET."""
        return int(self.net[self.on_structure].max(initial=NO_NET))

    @cached_property
    def has_parts(self) -> np.ndarray:
        """Whether a valued part ends on the pin's net."""
        return np.isin(self.net, self.net[self.parts.ends])

    @cached_property
    def point_reachable(self) -> np.ndarray:
        return np.append(self.reachable, np.zeros(len(self.conductor_names), bool))

    @cached_property
    def links(self) -> list[list[int]]:
        """By point: the conductors on a pin, and the pins of a conductor, all as points."""
        pin, conductor = self.ends[0], self.pin_count + self.ends[1]
        return members(np.append(pin, conductor), self.point_count, np.append(conductor, pin))

    @cached_property
    def switching(self) -> dict[str, dict[int, int]]:
        """For each breaker, mate and the like: its conductors, each with its net."""
        found: dict[str, dict[int, int]] = defaultdict(dict)
        switched = np.isin(self.conductor_kinds, SWITCHING)[self.ends[1]]
        for pin, conductor in self.ends[:, switched].T.tolist():
            found[self.conductor_names[conductor]][conductor] = self.net_of[pin]
        return dict(found)

    @cached_property
    def has_far_end(self) -> np.ndarray:
        return self.reachable & (self.net_sizes[self.net] > 1)

    @cached_property
    def wire_ends(self) -> np.ndarray:
        """[2, pairs] of pins that one wire joins directly."""
        wire = pd.factorize(self.topology.wires["wire"])[0]
        pin = self.places(self.topology.wires["node"])
        codes = np.unique((wire * self.pin_count + pin)[self.reachable[pin]])
        wire, pin = np.divmod(codes, self.pin_count)
        return np.array([pin[:-1], pin[1:]])[:, wire[1:] == wire[:-1]]

    def without(self, wires: Collection[str]) -> "Netlist":
        """The same pins, with these wires not fitted."""
        absent = frozenset(wires)
        if not absent:
            return self
        if absent not in self._without:
            rest = self.topology.wires[~self.topology.wires["wire"].isin(absent)]
            self._without[absent] = Netlist(replace(self.topology, wires=rest), self.whole)
        return self._without[absent]

    def differs_from(self, other: "Netlist") -> np.ndarray:
        """The pins whose nets have other pins, wires, parts or limits there."""
        if other is self:
            return np.zeros(self.pin_count, bool)
        there = other.pins.get_indexer(self.pins)
        return (there < 0) | (other._signatures[there] != self._signatures)

    @cached_property
    def _signatures(self) -> np.ndarray:
        """A hash of each pin's net: its pins, wires, parts and stated limits."""
        topology = self.topology
        nodes = topology.nodes[["node", "max_resistance_ohms", "min_insulation_ohms"]]
        limits = {kind: topology.stated_limit(kind) for kind in (CONTINUITY, INSULATION)}
        # A spare cavity of a terminal block is no change to the net.
        pins = nodes.assign(**limits)[self.reachable | nodes.iloc[:, 1:].notna().any(axis=1)]
        wires, parts = (t.drop(columns="effectivity") for t in (topology.wires, topology.parts))
        totals = np.zeros(self.net_count, dtype=np.uint64)
        for rows, end in (
            (pins, "node"),
            (wires, "node"),
            (parts, "node"),
            (parts.dropna(subset="other"), "other"),
        ):
            # Every NaN must hash alike, whatever its bits.
            rows = rows.fillna(dict.fromkeys(rows.select_dtypes("number"), -1.0))
            hashes = pd.util.hash_pandas_object(rows, index=False, categorize=False).to_numpy()
            np.add.at(totals, self.net[self.places(rows[end])], hashes)
        totals[self.net_sizes == 0] = 0
        return totals[self.net]

    @cached_property
    def conductor_ohms(self) -> np.ndarray:
        """Each conductor's own resistance. NaN for a wire whose gauge or length isn't known."""
        ohms = np.zeros(len(self.conductor_names))
        ohms[: len(self.wire_rows)] = wire_ohms(self.topology.wires)[self.wire_rows]
        return ohms

    @cached_property
    def nominal(self) -> Network:
        return self._network(self.parts.value)

    @cached_property
    def lowest(self) -> Network:
        return self._network(self.parts.least)

    @cached_property
    def highest(self) -> Network:
        return self._network(self.parts.most)

    @cached_property
    def _wires_alone(self) -> Network:
        return self._network(np.zeros_like(self.parts.value))

    def _network(self, values: np.ndarray) -> Network:
        """With the resistive parts at those values. A wire of unknown ohms counts for none."""
        (pin, conductor), resistive = self.ends, self.parts.resistive
        share = np.nan_to_num(self.conductor_ohms)[conductor] / np.bincount(conductor)[conductor]
        return Network(
            self.point_count,
            np.concatenate([pin, np.arange(self.pin_count), self.parts.near[resistive]]),
            np.concatenate([self.pin_count + conductor, self.joint, self.parts.far[resistive]]),
            np.concatenate([share, np.zeros(self.pin_count), values[resistive]]),
        )

    def ohms_range(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Through parts. No resistance rises when one part's falls, so two solutions bound it."""
        wires = np.nan_to_num(self._wires_alone.between(first, second), posinf=0)
        # The wires' own share is known less well than the parts', so the least leaves it out.
        least = self.lowest.between(first, second) - wires
        return least, self.highest.between(first, second) + wire_limit(wires) - wires

    def conducts(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether current can pass from the first point to the second."""
        ohmic, group = self.point_ohmic, self.point_group
        start, end = ohmic[first], ohmic[second]
        passes = start == end
        onward = defaultdict(set)
        diodes = ohmic[self.parts.ends][:, self.parts.diode]
        for anode, cathode in diodes.T:
            onward[anode].add(cathode)
        for row in np.flatnonzero(~passes & (group[first] == group[second])):
            reached = [start[row]]
            for at in reached:
                reached.extend(onward[at].difference(reached))
            passes[row] = end[row] in reached
        return passes


# A topology never changes, and most commands ask many questions of one. An airframe that has been
# through many revisions has one for each.
netlist_of = lru_cache(maxsize=32)(Netlist)


def testable_nodes(topology: Topology) -> pd.DataFrame:
    """The rows of `topology.nodes` that a tester reaches."""
    return topology.nodes[netlist_of(topology).reachable]


def nets(topology: Topology) -> pd.Series:
    """The number of each reachable pin's net, by its name. NO_NET where nothing is on the pin."""
    netlist = netlist_of(topology)
    return netlist.by_name(netlist.net)
