"""One run's readings on its aircraft's graph, as the arrays that the models read."""

from functools import cached_property

import numpy as np
import pandas as pd

from faultgraph_models.wiring.aircraft_graph import aircraft_graph
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.classes import LABELS
from faultgraph_schema.wiring.findings import Reading

# Beyond this many decades from its limit, a value says nothing more.
_DECADES = 4.0
# An insulation meter reads no more than this, in ohms, on two nets that touch.
_SHORTED_OHMS = 1e6
_OPTIONAL = ["against", "value", "min_value", "max_value", "operated"]
# The columns of a value and its limits, for a reading in ohms and for any other.
_AMOUNTS = (("ohms", "value"), ("min_ohms", "min_value"), ("max_ohms", "max_value"))


class RunGraph:
    """`judged` has each from-to reading once, with its limits and its result.

    The topology is the one that was tested: that serial's, in that run's hook-up.
    """

    def __init__(
        self,
        topology: t.Topology,
        judged: pd.DataFrame,
        labels: pd.DataFrame | None = None,
        alike: pd.DataFrame | None = None,
    ) -> None:
        self.aircraft = aircraft_graph(topology, alike)
        netlist = self.aircraft.netlist
        first, second = netlist.places(judged["node"]), netlist.places(judged["other"])
        ends = np.array([first, np.where(second < 0, first, second)], dtype=np.int64)
        kind = pd.Index(g.READ_KINDS).get_indexer(judged["kind"])
        passed, failed = (np.asarray(judged["result"] == result) for result in (t.PASS, t.FAIL))

        # By node: an index into RESULTS, whether a reading is undecided, and an index into LABELS.
        rank = np.select([failed, passed], [g.FAILED, g.PASSED], g.UNSURE)
        self.result = _largest(ends, rank, netlist.pin_count).astype(np.int64)
        self.unsure = _largest(ends, rank == g.UNSURE, netlist.pin_count).astype(bool)
        self.failed = np.flatnonzero(self.result == g.FAILED)
        self.y = np.full(netlist.pin_count, -1)
        if labels is not None:
            self.y[netlist.places(labels["node"])] = pd.Index(LABELS).get_indexer(labels["label"])

        judged = judged.reindex(columns=judged.columns.union(_OPTIONAL, sort=False))
        at_rest = judged["operated"].isna().to_numpy()
        through = _through_parts(netlist, judged, ends) & at_rest
        in_ohms = judged["kind"].isin(t.IN_OHMS).to_numpy()
        value, least, most = (
            np.where(in_ohms, judged[ohms].to_numpy(float), judged[other].to_numpy(float))
            for ohms, other in _AMOUNTS
        )
        of_diode = kind == g.READ_KINDS.index(t.DIODE)
        conducting = (kind == g.READ_KINDS.index(t.CONTINUITY)) | through
        outcome, decades = _outcomes(judged, (value, least, most), conducting | of_diode, failed)

        # By reading that passed or failed. In a fixed order, so that a file's order has no say.
        order = np.lexsort((value, outcome, ends[1], ends[0], kind))
        kept = order[(passed | failed)[order]]
        # [2, readings]. One of a single node has that node at both ends.
        self.read = ends[:, kept]
        self.kind, self.outcome, self.decades = kind[kept], outcome[kept], decades[kept]
        # In ohms or a diode's volts. NaN where the value isn't exact.
        self.value = np.where(judged["qualifier"] == t.EXACT, value, np.nan)[kept]
        self.least, self.most = least[kept], most[kept]
        self.in_ohms, self.of_diode = in_ohms[kept], of_diode[kept]
        # Made through valued parts; and all those that pass when current does.
        self.through, self.conducting = through[kept], conducting[kept]
        # A reading with parts operated is of another circuit, so it says nothing of this one.
        self.at_rest, self.operated = at_rest[kept], judged["operated"].to_numpy(object)[kept]
        self.recovered = (failed & np.asarray(judged["retest"] == t.PASS))[kept]
        self.failed_again = (failed & np.asarray(judged["retest"] == t.FAIL))[kept]
        self.nowhere = np.asarray(judged["found"] == t.NOWHERE)[kept]

        self.x = self._features()
        self.feature = dict(zip(g.READING_FEATURES, self.x.T, strict=True))

    @cached_property
    def netlist(self) -> Netlist:
        """The design's, with a wire wherever continuity is tested between two of its nets."""
        designed = self.aircraft.netlist
        of_wires = self.conducting & self.at_rest & ~self.through
        across = of_wires & np.not_equal(*designed.net[self.read])
        if not across.any():
            return designed
        pairs = np.unique(np.sort(self.read[:, across], axis=0), axis=1)
        return Netlist(designed.topology, implied=pairs.T.tolist())

    @property
    def has_wires(self) -> bool:
        """Whether the design, or else the log, says which pins belong together."""
        return bool(self.netlist.has_far_end.any())

    def names_of(self, node_type: str) -> np.ndarray:
        """The names of the graph's nodes of that type. Blank for an implied wire."""
        return {
            g.NODE: self.aircraft.node_names,
            g.PLUG: self.aircraft.plug_names,
            g.EQUIPMENT: self.aircraft.equipment_names,
            g.CONDUCTOR: self.netlist.conductor_names,
            g.BUNDLE: self.aircraft.bundle_names,
            g.LISTED_PART: self.aircraft.part_names,
            g.PART: self.netlist.parts.names,
        }[node_type]

    def readings(self, rows: list[int]) -> tuple[Reading, ...]:
        """Those readings, by the names of their nodes."""
        names = self.aircraft.node_names
        ends = zip(*self.read[:, rows].tolist(), self.kind[rows].tolist(), strict=True)
        return tuple(
            Reading(names[a], names[b] if a != b else "", g.READ_KINDS[k]) for a, b, k in ends
        )

    def _features(self) -> np.ndarray:
        """[nodes, READING_FEATURES]."""
        netlist = self.aircraft.netlist
        ends, net, decades = self.read, netlist.net, self.decades
        failed, continuity = self.outcome > g.ASSUMED, self.conducting & self.at_rest
        apart = ~self.conducting & self.in_ohms & self.at_rest
        # Isolation from all the others is insulation by another name.
        insulation = apart & (net[ends[0]] == net[ends[1]])
        two_ended = netlist.net_sizes[net] == 2

        def of_net(values: np.ndarray) -> np.ndarray:
            return _largest(net[ends], values, len(net))[net]

        def of_wire(values: np.ndarray) -> np.ndarray:
            """Where a log names one end of a wire, its reading speaks for the other end too."""
            return np.where(two_ended, of_net(values), _largest(ends, values, len(net)))

        columns = {
            "continuity_tested": of_wire(continuity),
            "continuity_failed": of_wire(continuity & failed),
            "open": of_wire(continuity & np.isin(self.outcome, (g.OPEN, g.BAD))),
            "resistance": of_wire(continuity * decades),
            "insulation_tested": of_net(insulation),
            "insulation_failed": of_net(insulation & failed),
            "insulation": of_net(insulation * decades),
            "isolation_failed": of_net(apart & ~insulation & failed),
            "retest_passed": of_wire(self.recovered),
            "retest_failed": of_wire(self.failed_again),
        }
        x = np.stack([columns[name] for name in g.READING_FEATURES], axis=1, dtype=np.float32)
        return x * netlist.reachable[:, None]


def _through_parts(netlist: Netlist, judged: pd.DataFrame, ends: np.ndarray) -> np.ndarray:
    near, far = ends
    to_ground = (judged["against"] == t.GROUND) & (judged["kind"] != t.INSULATION)
    far = np.where((near == far) & to_ground, netlist.structure, far)
    net, group, ohmic = (
        of[near] == of[far] for of in (netlist.point_net, netlist.point_group, netlist.point_ohmic)
    )
    one_way = judged["kind"].isin([t.CONTINUITY, t.DIODE]).to_numpy()
    return ~net & ((group & one_way) | (ohmic & judged["kind"].isin(t.IN_OHMS).to_numpy()))


def _outcomes(
    judged: pd.DataFrame,
    amounts: tuple[np.ndarray, ...],
    continuity: np.ndarray,
    failed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each reading's outcome, and how many decades from its limit a failed one lies."""
    ohms, least, most = amounts
    is_open, above, below, unlisted = (
        np.asarray(judged["qualifier"] == mark) for mark in (t.OPEN, t.ABOVE, t.BELOW, t.UNLISTED)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(continuity, ohms / most, least / ohms.clip(1e-9))
        decades = np.nan_to_num(np.log10(ratio), nan=_DECADES).clip(0, _DECADES)
    no_value = np.isnan(ohms)
    # Across an open circuit, a diode test reads all the volts that the meter has.
    is_open = is_open | (np.asarray(judged["kind"] == t.DIODE) & (ohms > 2 * most))
    outcome = np.select(
        [
            ~failed,
            ~continuity,
            ohms < least,
            is_open | above | (~no_value & (decades >= _DECADES)),
            no_value,
        ],
        [
            np.where(unlisted, g.ASSUMED, g.GOOD),
            np.where(no_value | below | (ohms <= _SHORTED_OHMS), g.SHORTED, g.LEAKY),
            g.LOW,
            g.OPEN,
            g.BAD,
        ],
        g.HIGH,
    )
    return outcome, np.where(outcome == g.OPEN, _DECADES, decades * failed)


def _largest(ends: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The largest value of the readings that end at each place, or 0."""
    largest, some = np.zeros(size), np.flatnonzero(values)
    for end in ends:
        np.maximum.at(largest, end[some], values[some].astype(float))
    return largest
