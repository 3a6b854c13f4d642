"""Put faults into a harness and its test set-up, and see what each pin would read."""

from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.conditions import Conditions
from faultgraph_schema.wiring import neighbours
from faultgraph_schema.wiring.classes import (
    CROSSED_PINS,
    DAMAGED_WIRE,
    PSEUDO_FAULTS,
    SWAPPED_PLUGS,
    TESTER_CONNECTION,
)
from faultgraph_schema.wiring.tables import Topology


class Harness:
    """The electrical state of every pin. Faults nearer the tester hide those behind them."""

    def __init__(self, topology: Topology, conditions: Conditions, rng: np.random.Generator):
        self.conditions, self.rng = conditions, rng
        self.nodes = neighbours.testable_nodes(topology).reset_index(drop=True)
        count = len(self.nodes)
        number = {name: index for index, name in enumerate(self.nodes["node"])}
        self.far_ends: dict[int, list[int]] = defaultdict(list)
        for first, second in neighbours.far_ends(topology).itertuples(index=False):
            self.far_ends[number[first]].append(number[second])
            self.far_ends[number[second]].append(number[first])
        self._adjacent = neighbours.adjacent_pins(topology).map(number.get).to_numpy()
        self._alike = neighbours.look_alike_plugs(topology)
        self._pins = self.nodes.groupby("plug").indices
        self._channels = self.nodes.groupby("equipment").indices
        served = topology.equipment[topology.equipment["equipment"].isin(list(self._channels))]
        self._boxes = served.sort_values("equipment").groupby("parent")["equipment"].agg(list)

        self.max_ohms = self.nodes["max_resistance_ohms"].fillna(topology.max_resistance_ohms)
        self.min_ohms = self.nodes["min_insulation_ohms"].fillna(topology.min_insulation_ohms)
        # Values are held relative to the default limits, and scaled to each node's when read.
        self.ohms = np.minimum(rng.lognormal(np.log(conditions.wire_ohms), 0.45, count), 1.9)
        sound = rng.lognormal(np.log(conditions.insulation_megohms), 0.7, count)
        self._sound_megohms = np.maximum(sound, 110)
        self.megohms = self._sound_megohms.copy()
        self.recovers = np.zeros(count, dtype=bool)
        self.cause = np.full(count, -1)
        self.masked = np.zeros(count, dtype=bool)
        self.causes: list[tuple[str, str]] = []

    def inject(self) -> None:
        """From the aircraft towards the tester, so that each fault can hide the earlier ones."""
        given = self.conditions
        self._fill(given.damaged_share, len(self.nodes), self._damage_wire)
        self._fill(given.crossed_share, len(self._adjacent), self._cross_pins)
        # A lead is likelier to land on a plug close by.
        closeness = np.exp(-self._alike["metres"].astype(float).fillna(0.2).to_numpy() / 0.2)
        self._fill(given.swapped_share, len(self._alike), self._swap_plugs, closeness)
        connectors = list(self._channels)
        self._fill(given.tester_share, len(connectors), lambda at: self._loosen(connectors[at]))
        if len(self._boxes) > 1 and self.rng.random() < given.connectors_swapped:
            slots = self._boxes.iloc[self.rng.integers(len(self._boxes))]
            pair = slots[self.rng.integers(max(1, len(slots) - 1)) :][:2]
            self._disconnect(" ".join(pair), pair)
        if len(self._boxes) > 3 and self.rng.random() < given.box_down:
            box = self.rng.choice(self._boxes.index)
            self._disconnect(box, self._boxes[box])

    def _fill(
        self,
        share: float,
        places: int,
        add: Callable[[int], int],
        likelihood: np.ndarray | None = None,
    ) -> None:
        """Add faults at random places until about that share of the nodes is affected."""
        wanted = self.rng.poisson(share * len(self.nodes))
        order = self.rng.exponential(size=places) / (1 if likelihood is None else likelihood)
        for place in np.argsort(order):
            if wanted <= 0:
                return
            wanted -= add(int(place))

    def _damage_wire(self, pin: int) -> int:
        if self.cause[pin] >= 0:
            return 0
        given, rng = self.conditions, self.rng
        self.causes.append((DAMAGED_WIRE, self.nodes["node"][pin]))
        chafed = rng.random() < given.chafed
        if chafed:
            self._leak(pin, min(rng.lognormal(np.log(given.leak_megohms), 1.2), 90))
        if chafed and rng.random() < given.chafed_only:
            ohms = self.ohms[pin]
        else:
            ohms = np.inf if rng.random() < given.broken else self._poor(given.damage_ohms)
        return self._fail([pin], [ohms], given.damage_recovers * (0.3 if ohms == np.inf else 1))

    def _cross_pins(self, pair: int) -> int:
        pins = self._adjacent[pair]
        if (self.cause[pins] >= 0).any():
            return 0
        names = self.nodes.loc[pins]
        self.causes.append((CROSSED_PINS, " ".join([names["plug"].iloc[0], *names["pin"]])))
        given, rng = self.conditions, self.rng
        together = rng.random() < given.crossing_leaks
        for pin in pins:
            if together if rng.random() < 0.5 else rng.random() < given.crossing_leaks:
                self._leak(pin, rng.lognormal(np.log(given.leak_megohms), 0.9))
        return self._fail(pins, self._misrouted(len(pins)), 0.02)

    def _swap_plugs(self, pair: int) -> int:
        plugs = self._alike.iloc[pair][["first", "second"]].tolist()
        if any(
            label == SWAPPED_PLUGS and set(at.split()) & set(plugs) for label, at in self.causes
        ):
            return 0
        self.causes.append((SWAPPED_PLUGS, " ".join(plugs)))
        pins = np.concatenate([self._pins[plug] for plug in plugs])
        pins = pins[self.rng.random(len(pins)) >= self.conditions.lucky_pin]
        return self._fail(pins, self._misrouted(len(pins)), 0.01)

    def _loosen(self, connector: str) -> int:
        given, rng = self.conditions, self.rng
        mode = rng.choice(["unplugged", "partly seated", "dirty"], p=given.connector_modes)
        if mode == "unplugged":
            return self._disconnect(connector, [connector])
        self.causes.append((TESTER_CONNECTION, connector))
        channels = self._channels[connector]
        lifted = max(1, round(len(channels) * min(1, rng.uniform(given.least_lifted, 1.15))))
        if mode == "partly seated" and rng.random() < 0.6:  # tilted, so one side lifts first
            channels = channels[:: rng.choice([-1, 1])][:lifted]
        else:
            channels = rng.permutation(channels)[:lifted]
        open_share = rng.uniform(0, 0.3) if mode == "dirty" else min(1, rng.uniform(0.3, 1.3))
        median = given.contact_ohms * rng.lognormal(0, 0.5)
        ohms = [np.inf if rng.random() < open_share else self._poor(median) for _ in channels]
        return self._fail(channels, ohms, given.contact_recovers * rng.uniform(0.3, 1.4))

    def _disconnect(self, where: str, connectors: list[str]) -> int:
        self.causes.append((TESTER_CONNECTION, where))
        channels = np.concatenate([self._channels[name] for name in connectors])
        # A dangling connector may touch when the operator tries again.
        recovers = self.conditions.contact_recovers * max(0, self.rng.uniform(-2, 1))
        return self._fail(channels, np.full(len(channels), np.inf), recovers)

    def _poor(self, median_ohms: float) -> float:
        return 2.05 + self.rng.lognormal(np.log(median_ohms), 1.0)

    def _misrouted(self, count: int) -> list[float]:
        sneaks = self.rng.random(count) < self.conditions.sneak_path
        return [self._poor(4 * self.conditions.damage_ohms) if s else np.inf for s in sneaks]

    def _leak(self, pin: int, megohms: float) -> None:
        carried = self.rng.random() < self.conditions.leak_carries
        for end in [pin, *(self.far_ends[pin] if carried else ())]:
            self.megohms[end] = min(self.megohms[end], megohms * self.rng.lognormal(0, 0.2))
            # A leak shows on the whole net, though continuity fails on one branch only.
            if self.cause[end] < 0:
                self.cause[end] = len(self.causes) - 1

    def _fail(self, pins: Iterable[int], ohms: Iterable[float], recovers: float) -> int:
        """Let the latest cause set these pins' resistance, at their far ends too."""
        cause = len(self.causes) - 1
        in_set_up = self.causes[cause][0] in PSEUDO_FAULTS
        affected = 0
        for pin, value in zip(pins, ohms, strict=True):
            passes_again = self.rng.random() < recovers
            shows_through = self.rng.random() < self.conditions.leak_shows_through
            # A pin with one wire carries its fault to the far end. On a net, other paths hold.
            for end in [pin, *(far for far in self.far_ends[pin] if len(self.far_ends[far]) == 1)]:
                earlier = self.cause[end]
                hides = in_set_up and earlier >= 0 and self.causes[earlier][0] not in PSEUDO_FAULTS
                self.ohms[end] = max(self.ohms[end], value)
                self.recovers[end] = passes_again and earlier in (-1, cause)
                affected += 1
                if hides and shows_through and self.megohms[end] < 100:
                    continue
                if hides:
                    self.masked[end], self.megohms[end] = True, self._sound_megohms[end]
                self.cause[end] = cause
        return affected

    def cause_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.causes, columns=["label", "where"]).rename_axis("cause")
