"""How often faults occur on a test day, and how they show."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faultgraph_ingestion.wiring.simulator.aircraft import Layout


@dataclass(frozen=True)
class Conditions:
    # The share of nodes that each fault fails. The defaults are the TN-GTN paper's counts.
    tester_share: float = 1285 / 13892
    swapped_share: float = 224 / 13892
    crossed_share: float = 347 / 13892
    damaged_share: float = 123 / 13892
    # The chance, in a run, of each rarer set-up fault.
    box_down: float = 0.0
    connectors_swapped: float = 0.0

    # Of faulty connectors: the share unplugged, partly seated and dirty.
    connector_modes: tuple[float, ...] = (0.4, 0.35, 0.25)
    # The least share of its channels that a partly seated or dirty connector fails.
    least_lifted: float = 0.3
    # The chance that a poor contact, or a damaged wire, passes the tester's second try.
    contact_recovers: float = 0.35
    damage_recovers: float = 0.1
    # The chance that a pin of a swapped plug happens to meet the right wire.
    lucky_pin: float = 0.04
    # The chance that a misrouted wire reads some resistance through other wiring, not open.
    sneak_path: float = 0.1
    # The chance that crossed pins leak, their median insulation then, and the chance that the
    # far end shows it too.
    crossing_leaks: float = 0.9
    leak_megohms: float = 20.0
    leak_carries: float = 1.0
    # Of damaged wires: the share broken through, and the share chafed.
    broken: float = 0.5
    chafed: float = 0.25
    # The share of chafed wires that still conduct.
    chafed_only: float = 0.3
    # The chance that a set-up fault leaves the low insulation behind it visible.
    leak_shows_through: float = 0.3

    contact_ohms: float = 25.0
    damage_ohms: float = 25.0
    wire_ohms: float = 0.5
    insulation_megohms: float = 2000.0

    # What the tester records.
    measures_insulation: bool = True
    second_tries: float = 1.0
    # Whether both ends of a wire share one reading, as in a from-to log.
    one_reading_a_wire: bool = False
    coverage: float = 1.0

    def scaled(self, factor: float) -> Self:
        """The same day, with that many times the faults."""
        shares = {name: factor * share for name, share in vars(self).items() if "_share" in name}
        return replace(self, **shares)


def varied_conditions(rng: np.random.Generator) -> Conditions:
    """Conditions from wide ranges, so that a model trained on many depends on none."""
    paper = Conditions()
    overall = _between(rng, 0.2, 1.8)
    return Conditions(
        tester_share=paper.tester_share * overall * _between(rng, 0.4, 2),
        swapped_share=paper.swapped_share * overall * _between(rng, 0.5, 3),
        crossed_share=paper.crossed_share * overall * _between(rng, 0.4, 2),
        damaged_share=paper.damaged_share * overall * _between(rng, 0.5, 3),
        box_down=0.08,
        connectors_swapped=0.1,
        connector_modes=tuple(rng.dirichlet([3, 3, 2])),
        least_lifted=rng.uniform(0.1, 0.6),
        contact_recovers=rng.uniform(0.05, 0.7),
        damage_recovers=rng.uniform(0, 0.3),
        lucky_pin=max(0, rng.uniform(-0.05, 0.2)),
        sneak_path=max(0, rng.uniform(-0.2, 0.5)),
        crossing_leaks=min(1, rng.uniform(0.6, 1.2)),
        leak_megohms=_between(rng, 2, 120),
        leak_carries=min(1, rng.uniform(0, 3)),
        broken=rng.uniform(0.25, 0.75),
        chafed=rng.uniform(0.05, 0.45),
        chafed_only=rng.uniform(0, 0.7),
        leak_shows_through=rng.uniform(0, 1),
        contact_ohms=_between(rng, 5, 200),
        damage_ohms=_between(rng, 5, 200),
        wire_ohms=_between(rng, 0.15, 0.9),
        insulation_megohms=_between(rng, 600, 8000),
        measures_insulation=bool(rng.random() < 0.85),
        second_tries=rng.choice([0, 0.5, 1], p=[0.2, 0.1, 0.7]),
        one_reading_a_wire=bool(rng.random() < 0.4),
        coverage=1 if rng.random() < 0.85 else rng.uniform(0.3, 0.9),
    )


def varied_layout(rng: np.random.Generator) -> Layout:
    return Layout(
        nodes=round(_between(rng, 400, 9000)),
        pins_per_plug=_between(rng, 3, 12),
        channels_per_connector=_between(rng, 24, 128),
        plugs_per_bay=_between(rng, 4, 40),
        bay_metres=_between(rng, 0.1, 0.6),
        twins=rng.uniform(0.05, 0.5),
        wired=bool(rng.random() < 0.65),
        bundle=_between(rng, 1, 10),
        local=rng.uniform(0, 0.8),
        spliced=max(0, rng.uniform(-0.8, 0.4)),
    )


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
