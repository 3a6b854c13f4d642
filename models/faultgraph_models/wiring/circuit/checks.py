"""A log's readings as checks: the separate questions that were put to the circuit.

A wire that is logged at both its ends is one check, and so is all the insulation of one net.
Checks are numbered: continuity first, then isolation of pairs, then one for every net.
"""

from collections import defaultdict

import numpy as np

from faultgraph_models.wiring.circuit.hypothesis import SMALL_NET
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_rules.wiring.design.connectivity import members
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.tables import ISOLATION

UNREAD = -1


class Checks:
    def __init__(self, run: RunGraph) -> None:
        netlist = run.netlist
        net = netlist.net
        continuity, isolation = run.conducting, run.kind == g.READ_KINDS.index(ISOLATION)
        one_net = net[run.read[0]] == net[run.read[1]]
        of_wires = continuity & ~run.through & run.at_rest
        ends = np.where(of_wires, _continuity_ends(run, of_wires), run.read)
        # No fault of ours lowers a resistance, or parts two pins that the design joins.
        beyond_us = (run.outcome == g.LOW) | (isolation & one_net & (ends[0] != ends[1]))
        beyond_us |= ~run.at_rest
        apart = ~continuity & ~beyond_us & run.in_ohms
        _through_large_nets(run, ends, apart & ~one_net & (run.outcome == g.SHORTED))
        sorts = [continuity & ~beyond_us & (ends[0] >= 0), apart & ~one_net]
        # The check that each reading belongs to, or -1.
        self.of_reading = np.full(len(run.kind), -1)
        pairs: list[np.ndarray] = []
        for rows in sorts:
            low, high = np.sort(ends[:, rows], axis=0)
            codes, number = np.unique(low * netlist.pin_count + high, return_inverse=True)
            self.of_reading[rows] = sum(part.shape[1] for part in pairs) + number
            pairs.append(np.array(np.divmod(codes, netlist.pin_count)))
        self.ends = np.hstack(pairs)
        self.first_pair, self.first_net = pairs[0].shape[1], self.ends.shape[1]
        of_nets = apart & one_net
        self.of_reading[of_nets] = self.first_net + net[ends[0, of_nets]]

        self.count = self.first_net + netlist.net_count
        self.outcomes = self.worst(np.where(run.outcome == g.ASSUMED, g.GOOD, run.outcome), UNREAD)
        self.through: list[bool] = (self.worst(run.through) > 0).tolist()
        self.outcome: list[int] = self.outcomes.tolist()
        self.pins: list[list[int]] = self.ends.T.tolist()
        self.failed: list[int] = np.flatnonzero(self.outcomes > g.GOOD).tolist()

        # Each check of one or two pins, at each of them.
        codes = self.ends * self.count + np.arange(self.first_net)
        pin, check = np.divmod(np.unique(codes), max(self.count, 1))
        self.at = members(pin, netlist.pin_count, check)
        pin, outcome = pin[check < self.first_pair], self.outcomes[check[check < self.first_pair]]
        self.times_read = np.bincount(pin, minlength=netlist.pin_count)
        # A pin is lost where all its continuity failed. One pass shows that its contact holds.
        self.lost = (self.times_read > 0) & (
            np.bincount(pin, outcome == g.GOOD, netlist.pin_count) == 0
        )
        self.opened = self.lost & (np.bincount(pin, outcome == g.HIGH, netlist.pin_count) == 0)
        self.high = self.lost & (np.bincount(pin, outcome >= g.BAD, netlist.pin_count) == 0)
        self._index_pairs(run)

    def worst(self, by_reading: np.ndarray, otherwise: int = 0) -> np.ndarray:
        """The largest value among each check's readings."""
        worst, known = np.full(self.count, otherwise), self.of_reading >= 0
        np.maximum.at(worst, self.of_reading[known], by_reading[known].astype(int))
        return worst

    def _index_pairs(self, run: RunGraph) -> None:
        """Index the failed pairs by net, since a scan may name a net by any of its pins."""
        netlist = run.netlist
        self.pairs_of_net: dict[int, list[int]] = defaultdict(list)
        named = np.zeros(netlist.net_count, dtype=bool)
        outcomes = self.outcomes[self.first_pair : self.first_net]
        for check in (self.first_pair + np.flatnonzero(outcomes > g.GOOD)).tolist():
            for pin in self.pins[check]:
                named[netlist.net_of[pin]] = True
                if netlist.net_sizes[netlist.net_of[pin]] <= SMALL_NET:
                    self.pairs_of_net[netlist.net_of[pin]].append(check)
        # A scan lists just the pairs that it found joined, so its silence on a net counts too.
        scanned = len(outcomes) > 0 and bool((outcomes > g.GOOD).all())
        read = np.bincount(netlist.net, self.times_read, netlist.net_count) > 0
        self.unnamed: list[bool] = (scanned & read & ~named).tolist()


def _through_large_nets(run: RunGraph, ends: np.ndarray, shorted: np.ndarray) -> None:
    """Two nets that both meet a ground meet each other. That pair counts as the first's with it."""
    netlist = run.netlist
    rows = np.flatnonzero(shorted)
    nets = netlist.net[ends[:, rows]]
    is_large = netlist.net_sizes[nets] > SMALL_NET
    meets, by_row = np.full((2, netlist.net_count), -1)
    for side in (0, 1):
        direct = ~is_large[side] & is_large[1 - side]
        meets[nets[side, direct]], by_row[nets[side, direct]] = nets[1 - side, direct], rows[direct]
    implied = (meets[nets[0]] >= 0) & (meets[nets[0]] == meets[nets[1]])
    ends[:, rows[implied]] = ends[:, by_row[nets[0, implied]]]


def _continuity_ends(run: RunGraph, continuity: np.ndarray) -> np.ndarray:
    """Each reading's two pins. A single pin stands twice where no other is implied."""
    netlist = run.netlist
    net = netlist.net
    near, far = run.read
    alone, size = continuity & (near == far), netlist.net_sizes[net[near]]
    pins = np.flatnonzero(netlist.reachable)
    both_ends = np.bincount(net[pins], pins, netlist.net_count).astype(int)
    partner = np.where(alone & (size == 2), both_ends[net[near]] - near, far)

    # On a net with no listed row, every pin passed, so any may stand as the one read against.
    listed = np.bincount(net[near], continuity & (run.outcome != g.ASSUMED), netlist.net_count)
    unlisted = alone & (size > 2) & (listed[net[near]] == 0)
    reference = np.zeros(netlist.net_count, dtype=int)
    reference[net[pins[::-1]]] = pins[::-1]
    partner = np.where(unlisted, reference[net[near]], partner)
    return np.array([np.where(unlisted & (partner == near), -1, near), partner])
