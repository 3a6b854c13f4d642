"""Put faults into a harness and its test set-up."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.harness import NO_CAUSE, PlantedCause, SimulatedHarness
from faultgraph_rules.wiring.design import neighbours
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring.classes import (
    CROSSED_PINS,
    DAMAGED_WIRE,
    SHORT,
    SWAPPED_PLUGS,
    TESTER_CONNECTION,
)
from faultgraph_schema.wiring.parts import DIODE_PART, RESISTIVE, SWITCHING


class Faults:
    """Each method puts in one fault, and returns about how many nodes it will fail."""

    def __init__(
        self, harness: SimulatedHarness, conditions: RunConditions, rng: np.random.Generator
    ):
        self.harness, self.given, self.rng = harness, conditions, rng
        topology = harness.topology
        nodes = topology.nodes.reset_index(drop=True).iloc[harness.pins]
        in_order = sorted(zip(map(neighbours.pin_order, nodes["pin"]), nodes.index, strict=True))
        nodes = nodes.loc[[row for _, row in in_order]]
        self._plug = topology.nodes["plug"].tolist()
        self._pins = {plug: rows.to_numpy() for plug, rows in nodes.groupby("plug").groups.items()}
        channels = nodes.sort_index().groupby("equipment").groups
        self._channels = {connector: rows.to_numpy() for connector, rows in channels.items()}
        number = pd.Index(harness.names).get_indexer
        adjacent = neighbours.adjacent_pins(topology)
        self.adjacent = np.array([number(adjacent["first"]), number(adjacent["second"])]).T
        self.alike = neighbours.look_alike_plugs(topology)
        served = topology.equipment[topology.equipment["equipment"].isin(list(self._channels))]
        self._boxes = served.sort_values("equipment").groupby("parent")["equipment"].agg(list)
        self._faulty_nets: set[int] = set()

    def put_in(self) -> None:
        """The aircraft's faults come first, so that a seed keeps them when the set-up changes."""
        given, rng, pins = self.given, self.rng, self.harness.pins
        self._fill(given.damaged_share, len(pins), lambda at: self.damage(pins[at]))
        self._fill(given.crossed_share, len(self.adjacent), self.misplace)
        self._fill(given.shorted_share, len(self.adjacent), self.short)
        self._put_in_parts()
        # A lead is likelier to land on a plug close by.
        closeness = np.exp(-self.alike["metres"].astype(float).fillna(0.2).to_numpy() / 0.2)
        self._fill(given.swapped_share, len(self.alike), self.swap_leads, closeness)
        if len(self._boxes) > 3 and rng.random() < given.box_down:
            box = rng.choice(self._boxes.index)
            self._disconnect(kinds.BOX_DOWN, box, self._boxes[box])
        if len(self._boxes) > 1 and rng.random() < given.connectors_swapped:
            slots = self._boxes.iloc[rng.integers(len(self._boxes))]
            self.swap_connectors(slots[rng.integers(max(1, len(slots) - 1)) :][:2])
        connectors = list(self._channels)
        self._fill(given.tester_share, len(connectors), lambda at: self.loosen(connectors[at]))

    def _put_in_parts(self) -> None:
        parts = self.harness.topology.parts
        for name in parts["part"][
            parts["kind"].isin([*SWITCHING, *RESISTIVE, DIODE_PART])
        ].unique():
            if self.rng.random() < self.given.part_share:
                self.spoil(name)

    def spoil(self, name: str) -> None:
        """Leave a breaker or a mate open, or give a part another value."""
        harness, netlist = self.harness, self.harness.netlist
        links = np.isin(harness.ends[1], np.flatnonzero(netlist.conductor_names == name))
        valued = np.flatnonzero(netlist.parts.names == name)[:1]
        pins = netlist.parts.near[valued] if len(valued) else harness.ends[0, links]
        groups = set(harness.group[pins].tolist())
        if groups & self._faulty_nets:
            return
        self._faulty_nets |= groups
        is_diode = netlist.parts.diode[valued].any()
        factors = [np.inf, 0.01] if is_diode else [np.inf, np.inf, 0.01, 0.45, 2.2]
        factor = self.rng.choice(factors) if len(valued) else np.inf
        label = SHORT if factor < 0.1 else DAMAGED_WIRE
        cause = harness.add(PlantedCause(label, kinds.PART, (name,), tuple(pins.tolist())))
        if len(valued):
            harness.part_values[valued] *= factor
            harness.part_cause[harness.group[pins]] = cause
        else:
            harness.end_ohms[links], harness.wire_cause[harness.net[pins]] = np.inf, cause

    def _fill(
        self,
        share: float,
        places: int,
        add: Callable[[int], int],
        likelihood: np.ndarray | None = None,
    ) -> None:
        """Add faults at random places until about that share of the nodes is affected."""
        wanted = self.rng.poisson(share * len(self.harness.pins))
        order = self.rng.exponential(size=places) / (1 if likelihood is None else likelihood)
        for place in np.argsort(order):
            if wanted <= 0:
                return
            wanted -= add(int(place))

    def _in_aircraft(self, label: str, kind: str, pins: Sequence[int], recovers: float = 0) -> int:
        """Name a real fault, unless one of its nets has one already or it joins a net to itself."""
        nets = set(self.harness.group[list(pins)].tolist())
        if nets & self._faulty_nets or len(nets) < min(len(pins), 3):
            return NO_CAUSE
        self._faulty_nets |= nets
        at = tuple(self.harness.names[list(pins)])
        return self.harness.add(PlantedCause(label, kind, at, tuple(pins), recovers))

    def damage(self, pin: int) -> int:
        harness, given, rng = self.harness, self.given, self.rng
        chafed = rng.random() < given.chafed
        conducts = chafed and rng.random() < given.chafed_only
        ohms = np.inf if rng.random() < given.broken else self._poor(given.damage_ohms)
        kind = kinds.LEAK if conducts else kinds.WIRE_DAMAGE
        recovers = given.damage_recovers * (0.3 if ohms == np.inf else 1)
        if (cause := self._in_aircraft(DAMAGED_WIRE, kind, [pin], recovers)) == NO_CAUSE:
            return 0
        if chafed:
            self._leak(pin, cause)
        if not conducts:
            harness.wire_cause[harness.net[pin]] = cause
            ends = np.flatnonzero(harness.ends[0] == pin)
            if len(ends) > 1 and rng.random() < 0.7:  # one link of a daisy chain
                harness.end_ohms[rng.choice(ends)] = ohms
            else:
                harness.crimp_ohms[pin] = ohms
        return self._with_far_ends([pin])

    def misplace(self, pair: int) -> int:
        harness, rng = self.harness, self.rng
        pins = self.adjacent[pair]
        plug = self._pins[self._plug[pins[0]]]
        mode = rng.choice(["neighbours", "any two", "three", "all"], p=self.given.miswire_modes)
        if mode == "any two":
            pins = rng.choice(plug, 2, replace=False)
        elif mode == "three" and len(plug) > 2:
            pins = plug[rng.integers(len(plug) - 2) :][:3]
        elif mode == "all" and len(plug) <= 12:
            pins = plug
        held = pins[::-1] if len(pins) > 3 and rng.random() < 0.5 else np.roll(pins, 1)
        pins, held = pins[held != pins], held[held != pins]
        if (cause := self._in_aircraft(CROSSED_PINS, kinds.CROSSING, pins.tolist())) == NO_CAUSE:
            return 0
        forth = rng.random() < 0.5
        harness.held[pins if forth else held] = held if forth else pins
        harness.held_cause[pins] = cause
        if rng.random() < self.given.crossing_leaks:
            for pin in pins:
                self._leak(pin, cause)
        return self._with_far_ends(pins)

    def short(self, pair: int) -> int:
        pins = self.adjacent[pair].tolist()
        if (cause := self._in_aircraft(SHORT, kinds.SHORT_CIRCUIT, pins)) == NO_CAUSE:
            return 0
        self.harness.bridges.append((pins[0], pins[1]))
        self.harness.bridge_cause[self.harness.net[pins]] = cause
        return self._with_far_ends(pins)

    def swap_leads(self, pair: int) -> int:
        plugs = self.alike.iloc[pair][["first", "second"]].tolist()
        return self._exchange(SWAPPED_PLUGS, kinds.PLUG_SWAP, plugs, self._pins)

    def swap_connectors(self, connectors: list[str]) -> None:
        if len(connectors) == 2:
            self._exchange(TESTER_CONNECTION, kinds.SWAPPED_CONNECTORS, connectors, self._channels)

    def _exchange(
        self, label: str, kind: str, names: list[str], channels_of: dict[str, np.ndarray]
    ) -> int:
        harness = self.harness
        first, second = sorted((channels_of[name] for name in names), key=len)
        both = np.concatenate([first, second])
        taken = harness.lead_cause[both] != NO_CAUSE, harness.contact_cause[both] != NO_CAUSE
        if np.any(taken):
            return 0
        cause = harness.add(PlantedCause(label, kind, tuple(names), tuple(both)))
        # Channels of the larger one that meet nothing are open.
        second, spare = second[: len(first)], second[len(first) :]
        harness.lead[first], harness.lead[second], harness.lead_cause[both] = second, first, cause
        harness.contact_ohms[spare], harness.contact_cause[spare] = np.inf, cause
        return self._with_far_ends(both)

    def loosen(self, connector: str) -> int:
        harness, given, rng = self.harness, self.given, self.rng
        channels = self._channels[connector]
        if (harness.contact_cause[channels] != NO_CAUSE).any() or any(
            connector in cause.at for cause in harness.causes
        ):
            return 0
        mode = rng.choice(["off", "askew", "dirty"], p=given.connector_modes)
        if mode == "off":
            return self._disconnect(kinds.CONNECTOR, connector, [connector])
        recovers = given.contact_recovers * rng.uniform(0.3, 1.4)
        cause = PlantedCause(
            TESTER_CONNECTION, kinds.CONNECTOR, (connector,), tuple(channels), recovers
        )
        count = max(1, round(len(channels) * min(1, rng.uniform(given.least_lifted, 1.15))))
        if mode == "askew" and rng.random() < 0.6:  # tilted, so one side lifts first
            lifted = channels[:: rng.choice([-1, 1])][:count]
        else:
            lifted = rng.permutation(channels)[:count]
        open_share = max(0, rng.uniform(-0.3, 0.3)) if mode == "dirty" else rng.uniform(0.3, 1.7)
        median = given.contact_ohms * rng.lognormal(0, 0.5)
        ohms = [np.inf if rng.random() < open_share else self._poor(median) for _ in lifted]
        harness.contact_ohms[lifted], harness.contact_cause[lifted] = ohms, harness.add(cause)
        return self._with_far_ends(lifted)

    def _disconnect(self, kind: str, where: str, connectors: list[str]) -> int:
        channels = np.concatenate([self._channels[name] for name in connectors])
        # A dangling connector may touch when the operator tries again.
        recovers = self.given.contact_recovers * max(0, self.rng.uniform(-2, 1))
        cause = self.harness.add(
            PlantedCause(TESTER_CONNECTION, kind, (where,), tuple(channels), recovers)
        )
        self.harness.contact_ohms[channels], self.harness.contact_cause[channels] = np.inf, cause
        return self._with_far_ends(channels)

    def _leak(self, pin: int, cause: int) -> None:
        net = self.harness.net[pin]
        megohms = self.rng.lognormal(np.log(self.given.leak_megohms), 1.2)
        self.harness.leak_megohms[net], self.harness.leak_cause[net] = min(megohms, 90), cause

    def _poor(self, median_ohms: float) -> float:
        return 2.05 + self.rng.lognormal(np.log(median_ohms), 1.0)

    def _with_far_ends(self, pins: Iterable[int]) -> int:
        return int(self.harness.pins_on_net[list(pins)].clip(max=2).sum())
