"""How often faults occur on a test day, how they show, and how the tester measures."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout
from faultgraph_schema.wiring.findings import Level, Symptom

# Each adds to the one before: from each net's first pin to its others; each net against all the
# rest; a row for each two nets that are found joined.
CONTINUITY, INSULATION, SCAN = "continuity", "insulation", "scan"
# The TN-GTN paper's table, with a row for each node. A design with no wires is always tested so.
BY_NODE = "nodes"
WAYS_OF_TESTING = (CONTINUITY, INSULATION, SCAN, BY_NODE)

# A spill only leaks. Any other group can fail in any way.
WIDE_CAUSES = tuple(
    (level, symptom)
    for level in Level
    for symptom in Symptom
    if level != Level.NEAR_PLUGS or symptom == Symptom.LEAKS
)


@dataclass(frozen=True)
class RunConditions:
    # The share of nodes that each fault fails. The first four are the TN-GTN paper's counts.
    tester_share: float = 1285 / 13892
    swapped_share: float = 224 / 13892
    crossed_share: float = 347 / 13892
    damaged_share: float = 123 / 13892
    shorted_share: float = 0.002
    # The share of breakers, mates, resistors and the like that are faulty.
    part_share: float = 0.06
    # The chance, in a run, of each rarer set-up fault.
    box_down: float = 0.0
    connectors_swapped: float = 0.0
    # One cause of many failures, beside the others.
    wide: tuple[Level, Symptom] | None = None
    # The share of wires that read 3 to 5 Ω for a worn probe: a line's own kind of set-up fault.
    worn_probes: float = 0.0

    # Of faulty connectors: the share off, askew and dirty.
    connector_modes: tuple[float, ...] = (0.4, 0.35, 0.25)
    # The least share of its channels that an askew or dirty connector fails.
    least_lifted: float = 0.3
    # Of misplaced wires: the share that are neighbours, any two, three rolled, and a whole plug.
    miswire_modes: tuple[float, ...] = (0.82, 0.08, 0.07, 0.03)
    # The chance that a poor contact, or a damaged wire, passes the tester's second try.
    contact_recovers: float = 0.35
    damage_recovers: float = 0.1
    # The chance that misplaced wires leak too, as the paper has it, and a leak's median.
    crossing_leaks: float = 0.0
    leak_megohms: float = 20.0
    # Of damaged wires: the share broken through, and the share chafed.
    broken: float = 0.5
    chafed: float = 0.25
    # The share of chafed wires that still conduct.
    chafed_only: float = 0.5

    contact_ohms: float = 25.0
    damage_ohms: float = 25.0
    wire_ohms: float = 0.5
    insulation_megohms: float = 2000.0

    # What the tester records.
    way: str = SCAN
    # Whether insulation is against all other pins, or against ground alone.
    against_all: bool = True
    second_tries: float = 1.0
    coverage: float = 1.0

    def scaled(self, factor: float) -> Self:
        """The same day, with that many times the faults."""
        shares = {name: factor * share for name, share in vars(self).items() if "_share" in name}
        return replace(self, **shares)

    def tested(self, way: str) -> Self:
        """The same day on another tester. The paper's reads insulation against ground."""
        if way == BY_NODE:
            return replace(self, way=way, against_all=False, crossing_leaks=0.9, shorted_share=0)
        return replace(self, way=way)


def varied_conditions(rng: np.random.Generator, wired: bool) -> RunConditions:
    """Conditions from wide ranges, so that a model trained on many depends on none."""
    paper = RunConditions()
    overall = _between(rng, 0.2, 1.8)
    way = str(rng.choice(WAYS_OF_TESTING)) if wired else BY_NODE
    return RunConditions(
        tester_share=paper.tester_share * overall * _between(rng, 0.4, 2),
        swapped_share=paper.swapped_share * overall * _between(rng, 0.5, 3),
        crossed_share=paper.crossed_share * overall * _between(rng, 0.2, 2),
        damaged_share=paper.damaged_share * overall * _between(rng, 0.5, 3),
        shorted_share=paper.shorted_share * overall * _between(rng, 0.3, 3),
        part_share=paper.part_share * overall,
        box_down=0.08,
        connectors_swapped=0.1,
        connector_modes=tuple(rng.dirichlet([3, 3, 2])),
        least_lifted=rng.uniform(0.1, 0.6),
        miswire_modes=tuple(rng.dirichlet([12, 1, 1, 0.5])),
        contact_recovers=rng.uniform(0.05, 0.7),
        damage_recovers=rng.uniform(0, 0.3),
        crossing_leaks=min(1, rng.uniform(0.6, 1.2)) if way == BY_NODE else 0,
        leak_megohms=_between(rng, 0.5, 60),
        broken=rng.uniform(0.25, 0.75),
        chafed=rng.uniform(0.05, 0.45),
        chafed_only=rng.uniform(0, 1),
        contact_ohms=_between(rng, 5, 200),
        damage_ohms=_between(rng, 5, 200),
        wire_ohms=_between(rng, 0.15, 0.9),
        insulation_megohms=_between(rng, 600, 8000),
        way=way,
        against_all=way != BY_NODE and bool(rng.random() < 0.75),
        second_tries=rng.choice([0, 0.5, 1], p=[0.4, 0.1, 0.5]),
        coverage=1 if rng.random() < 0.85 else rng.uniform(0.3, 0.9),
    )


def varied_layout(rng: np.random.Generator) -> AircraftLayout:
    return AircraftLayout(
        nodes=round(_between(rng, 400, 9000)),
        pins_per_plug=_between(rng, 3, 12),
        channels_per_connector=_between(rng, 24, 128),
        plugs_per_bay=_between(rng, 4, 40),
        bay_metres=_between(rng, 0.1, 0.6),
        twins=rng.uniform(0.05, 0.5),
        wired=bool(rng.random() < 0.75),
        bundle=_between(rng, 1, 10),
        local=rng.uniform(0, 0.8),
        spliced=max(0, rng.uniform(-0.2, 0.3)),
        parts=max(0, rng.uniform(-0.2, 0.2)),
    )


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
