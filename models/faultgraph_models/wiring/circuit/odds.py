"""How likely each fault is before the circuit is tried: by its rate, and by the network's odds.

The rates are round figures for a harness in production, checked on our simulator alone. A few
follow the run itself.
"""

import math

import numpy as np

from faultgraph_models.wiring.aircraft_graph import group_total
from faultgraph_models.wiring.circuit.checks import Checks
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring import parts
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, FAULTS

# Of one connector. What is known of how many channels fail, and how, is paid for besides.
CONNECTOR_POOR = 0.03
CONNECTORS_SWAPPED, FAR_CONNECTORS_SWAPPED = 4e-4, 2e-5
# Of one box, and of a lead that is off its plug. With no hook-up, that is the connector too.
BOX_DOWN, LEAD_OFF, LEAD_OR_CONNECTOR_OFF = 3e-3, 3e-4, 0.01
# That some group of a sort fails in any other one way. All those groups share it, so that a large
# aircraft has no more false alarms than a small one.
WIDE_CAUSE = 5e-3
# Leads on plugs that are alike but not known to be near, and on plugs that differ.
FAR_LEADS_SWAPPED, ODD_LEADS_SWAPPED = 3e-5, 3e-6

# Three neighbours rolled one way, and a plug mirrored or shifted one way.
ROLLED, MIRRORED, SHIFTED = 2.5e-4, 5e-4, 3e-4
# Each of these two is shared among the other pins of a plug.
ANY_TWO_CROSSED, ANY_TWO_SHORTED = 8e-4, 2e-4
NEIGHBOURS_SHORTED, FAR_NETS_SHORTED = 1e-3, 2e-5
LEAK = 2e-3
# Of a resistor, coil or diode. The search leaves their readings unexplained, for `parts` to name.
PART_FAULTY = 0.02
# One pin that touches a great many others, and a relay or switch that is left operated.
PIN_SHORTED_TO_MANY, LEFT_OPERATED = 1e-6, 0.02
# In a half-built aircraft, breakers are often pulled and production breaks left apart.
LEFT_OPEN = {parts.BREAKER: 0.15, parts.MATE: 0.1, parts.FUSE: 0.05, parts.CLOSED_CONTACT: 0.05}
# Of a wire, and of two neighbouring pins, each with the number of places that it counts for
# against the run's own rate.
_DAMAGED, _CROSSED = (0.008, 150), (0.004, 400)
# Of damaged wires: the shares that are open and resistive, and of either, those that leak too.
OPEN_SHARE, HIGH_SHARE, CHAFED_SHARE = 0.55, 0.45, 0.12

# A connector or box is dead when this share of its channels are lost.
DEAD_SHARE = 0.9


def cost(chance: float) -> float:
    return -math.log(chance)


def leads_swapped(metres: float) -> float:
    """For two look-alike plugs. A lead is likelier to land on one close by.

    It is half the rate that we expect, so that a close call goes to the real fault.
    """
    return 1.5e-3 if math.isnan(metres) else 1.5e-4 + 6e-3 * math.exp(-metres / 0.25)


class Odds:
    def __init__(self, run: RunGraph, checks: Checks) -> None:
        aircraft = run.aircraft
        read = checks.times_read > 0
        clear = _clear_of_the_set_up(run, checks)
        # Each two neighbouring pins once.
        pairs = aircraft.adjacent[:, aircraft.adjacent[0] < aircraft.adjacent[1]]
        pairs = pairs[:, clear[pairs].all(axis=0)]
        open_pairs = pairs[:, checks.opened[pairs].all(axis=0)]

        ends = checks.ends[:, : checks.first_pair]
        wires = clear[ends].all(axis=0)
        failed = wires & (checks.outcomes[: checks.first_pair] > g.GOOD)
        in_pairs = np.isin(ends, open_pairs).any(axis=0)
        self.damage = _rate(_DAMAGED, (failed & ~in_pairs).sum(), wires.sum())
        self.neighbours_crossed = _rate(_CROSSED, (failed & in_pairs).sum() / 2, pairs.shape[1])

        hooked = (aircraft.connector >= 0) & read
        channels = np.bincount(aircraft.connector[hooked])
        dead = (
            np.bincount(aircraft.connector[hooked], checks.opened[hooked]) >= DEAD_SHARE * channels
        )
        # Two dead connectors say more of a swap where no others are.
        others = dead[channels > 0].sum() - 2
        self.connector_off = float(np.clip(others / (len(channels) + 1), 0.012, 0.1))

        # Whether misplaced wires fail insulation here, and whether that is by joining two nets.
        insulation = checks.outcomes[checks.first_net + run.netlist.net]
        low, sound = (
            (test[open_pairs]).all(axis=0).sum()
            for test in (insulation > g.GOOD, insulation == g.GOOD)
        )
        self.miswire_shows = float(np.clip((low + 0.5) / (low + sound + 1), 0.2, 0.99))
        both = checks.opened & (insulation > g.GOOD)
        by_joining = both.sum() > 3 and (insulation[both] == g.SHORTED).mean() > 0.8
        self.join_shows = 0.9 if by_joining else 0.4
        # Of their failed insulation, the share that reads as a leak, and not as a short. Swapped
        # leads make no leak, so pins beside them count too.
        beside = insulation[np.unique(aircraft.adjacent[:, both[aircraft.adjacent].all(axis=0)])]
        self.miswire_leaks = float(
            np.clip((beside == g.LEAKY).sum() / (beside.size + 4), 0.01, 0.9)
        )
        # The chance that a scan lists two nets that are joined. A few rows may be no scan at all.
        self.scan_lists = 0.9 if checks.first_net - checks.first_pair > 3 else 0.5


def _rate(usual: tuple[float, int], seen: float, places: int) -> float:
    rate, weight = usual
    return min(float(seen + rate * weight) / (places + weight), 6 * rate)


def _clear_of_the_set_up(run: RunGraph, checks: Checks) -> np.ndarray:
    """The pins that were read, and not through a connector or plug where much else failed."""
    netlist, aircraft = run.netlist, run.aircraft
    read, lost = checks.times_read > 0, checks.lost
    crowded = group_total(aircraft.connector, lost) > np.maximum(
        0.25 * group_total(aircraft.connector, netlist.reachable), 4
    )
    crowded |= group_total(aircraft.plug, lost) > np.maximum(
        0.6 * group_total(aircraft.plug, netlist.reachable), 2
    )
    ends = checks.ends[:, : checks.first_pair]
    return read & ~np.isin(np.arange(netlist.pin_count), ends[:, crowded[ends].any(axis=0)])


# However sure the network is, it makes no class less likely than this.
_LEAST = 0.01

# By class: a pass on the tester's second try, and a wire that the tester found to arrive nowhere.
_RECOVERED = np.array([1, 0.03, 0.03, 0.6])
_NOWHERE = np.array([1, 0.003, 0.003, 1])


def check_weights(
    run: RunGraph, checks: Checks, probabilities: np.ndarray, trust: float
) -> np.ndarray:
    """[checks, FAULTS and a short], from the network's `probabilities` for the failed nodes.

    It has read the same log as the circuit, so its odds count only to the power `trust`.
    """
    plug, rows = run.aircraft.plug, np.flatnonzero(run.outcome > g.ASSUMED)
    rows = rows[checks.of_reading[rows] >= 0]
    by_node = np.zeros((len(plug), len(FAULTS)))
    # A pin with several checks, such as a net's reference, speaks for none of them.
    by_node[run.failed] = probabilities / checks.times_read[run.failed, None].clip(1) ** 2
    shared = np.full((checks.count, len(FAULTS)), 1e-12)
    np.add.at(shared, checks.of_reading[rows], by_node[run.read[:, rows]].sum(axis=0))
    shared /= shared.sum(axis=1, keepdims=True)
    # A short is no class of the network's. It can only say that a leak is plain damage instead.
    short = np.where(checks.outcomes == g.LEAKY, 1 - shared[:, FAULTS.index(DAMAGED_WIRE)], 1)
    odds = np.column_stack([shared / shared.max(axis=1, keepdims=True), short.clip(1e-12)])

    # The failed pins of one plug are judged on much the same evidence, so they share one say.
    failed_on_plug = np.bincount(plug, run.result == g.FAILED)[plug]
    company = checks.worst(failed_on_plug[run.read].max(axis=0))
    weights = (odds**trust).clip(_LEAST) ** (1 / np.sqrt((company / 2).clip(1)))[:, None]
    for said, by_class in ((run.recovered, _RECOVERED), (run.nowhere, _NOWHERE)):
        weights[np.flatnonzero(checks.worst(said)[: checks.first_pair]), :-1] *= by_class
    return weights
