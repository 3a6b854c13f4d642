"""An aircraft's tables and a run's readings as the arrays of `graph`."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.neighbours import MOST_FAR_ENDS
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.classes import LABELS

Arrays = dict[Any, SimpleNamespace]

# Beyond this many decades from its limit, a value says nothing more.
_DECADES = 4.0
# An insulation meter reads no more than this, in ohms, on two nets that touch.
_SHORTED_OHMS = 1e6
_OPTIONAL = ["against", "value", "min_value", "max_value"]


def aircraft_arrays(topology: t.Topology, adjacent: pd.DataFrame, alike: pd.DataFrame) -> Arrays:
    """The one-hop factors of every meta-path. `neighbours` describes the last two tables."""
    nodes, plugs, equipment = topology.nodes, topology.plugs, topology.equipment
    node_at, plug_at = pd.Index(nodes["node"]).get_indexer, pd.Index(plugs["plug"]).get_indexer
    equipment_at = pd.Index(equipment["equipment"]).get_indexer
    netlist = netlist_of(topology)
    parts, names = netlist.parts, netlist.conductor_names
    gauges = np.full(len(names), None, dtype=object)
    gauges[: len(netlist.wire_rows)] = _texts(topology.wires["gauge"])[netlist.wire_rows]
    tied = {"group": netlist.group, "ohmic": netlist.point_ohmic[: len(nodes)]}
    ends, net, testable = netlist.ends, netlist.net, netlist.reachable
    graph: Arrays = {
        g.NODE: _named(nodes["node"], pin=_texts(nodes["pin"]), net=net, testable=testable, **tied),
        g.PLUG: _named(plugs["plug"], type=_texts(plugs["type"])),
        g.EQUIPMENT: _named(equipment["equipment"], type=_texts(equipment["type"])),
        g.CONDUCTOR: _named(pd.Series(names), kind=netlist.conductor_kinds, gauge=gauges),
        g.PART: _named(
            pd.Series(parts.names),
            kind=parts.kinds,
            value=parts.value,
            ends=np.array([parts.near, parts.far]),
        ),
        g.END_OF: SimpleNamespace(edge_index=ends),
    }

    plug, connector = plug_at(nodes["plug"]), equipment_at(nodes["equipment"])
    forward = {
        g.NP: [np.arange(len(nodes)), plug],
        g.NE: [np.arange(len(nodes)), connector],
        g.PE: np.unique([plug, connector], axis=1),
        g.UP: [np.arange(len(equipment)), equipment_at(equipment["parent"])],
        g.WIRE: _far_ends(net, testable),
        g.ADJACENT: [node_at(adjacent["first"]), node_at(adjacent["second"])],
        g.ALIKE: [plug_at(alike["first"]), plug_at(alike["second"]), alike["metres"]],
    }
    for edge_type, reverse in g.REVERSES.items():
        edges = np.array(forward[edge_type], dtype=float)
        edges = edges[:, edges[1] >= 0]
        if reverse == edge_type:
            edges = np.hstack([edges, edges[[1, 0, *range(2, len(edges))]]])
        edges = edges[:, np.lexsort((edges[1], edges[0]))]
        graph[reverse] = SimpleNamespace(edge_index=edges[[1, 0]].astype(np.int64))
        graph[edge_type] = SimpleNamespace(edge_index=edges[:2].astype(np.int64))
        if edge_type == g.ALIKE:
            graph[edge_type].metres = edges[2]
    return graph


def run_arrays(aircraft: Arrays, judged: pd.DataFrame, labels: pd.DataFrame) -> Arrays:
    """The aircraft's graph with one run's judged readings, each from-to reading once."""
    nodes = SimpleNamespace(**vars(aircraft[g.NODE]))
    node_at = pd.Index(nodes.name).get_indexer
    first, second = node_at(judged["node"]), node_at(judged["other"])
    ends = np.array([first, np.where(second < 0, first, second)], dtype=np.int64)
    kind = pd.Index(g.READ_KINDS).get_indexer(judged["kind"])
    passed, failed = (np.asarray(judged["result"] == result) for result in (t.PASS, t.FAIL))

    rank = np.select([failed, passed], [g.FAILED, g.PASSED], g.UNSURE)
    nodes.result = _largest(ends, rank, nodes.num_nodes).astype(np.int64)
    nodes.unsure = _largest(ends, rank == g.UNSURE, nodes.num_nodes).astype(bool)
    nodes.y = np.full(nodes.num_nodes, -1)
    nodes.y[node_at(labels["node"])] = pd.Index(LABELS).get_indexer(labels["label"])

    judged = judged.reindex(columns=judged.columns.union(_OPTIONAL, sort=False))
    through = _through_parts(aircraft, judged, ends)
    in_ohms = judged["kind"].isin(t.IN_OHMS).to_numpy()
    value, least, most = (
        np.where(in_ohms, judged[ohms].to_numpy(float), judged[other].to_numpy(float))
        for ohms, other in (("ohms", "value"), ("min_ohms", "min_value"), ("max_ohms", "max_value"))
    )
    conducting = (kind == 0) | through | np.asarray(judged["kind"] == t.DIODE)
    outcome, decades = _outcomes(judged, (value, least, most), conducting, failed)
    # In a fixed order, so that the order of a file's rows has no say.
    order = np.lexsort((value, outcome, ends[1], ends[0], kind))
    kept = order[(passed | failed)[order]]
    read = SimpleNamespace(
        edge_index=ends[:, kept],
        kind=kind[kept],
        outcome=outcome[kept],
        value=np.where(judged["qualifier"] == t.EXACT, value, np.nan)[kept],
        least=least[kept],
        most=most[kept],
        through=through[kept],
        recovered=(failed & np.asarray(judged["retest"] == t.PASS))[kept],
        nowhere=np.asarray(judged["found"] == t.NOWHERE)[kept],
    )
    failed_again = (failed & np.asarray(judged["retest"] == t.FAIL))[kept]
    nodes.x = _features(nodes, read, decades[kept], failed_again)
    return aircraft | {g.NODE: nodes, g.READ: read}


def _through_parts(aircraft: Arrays, judged: pd.DataFrame, ends: np.ndarray) -> np.ndarray:
    nodes, (node, conductor) = aircraft[g.NODE], aircraft[g.END_OF].edge_index
    near, far = ends
    for stud in node[conductor == aircraft[g.CONDUCTOR].num_nodes - 1][:1]:
        to_ground = (judged["against"] == t.GROUND) & (judged["kind"] != t.INSULATION)
        far = np.where((near == far) & to_ground, stud, far)
    net, group, ohmic = (one[near] == one[far] for one in (nodes.net, nodes.group, nodes.ohmic))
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


def _features(
    nodes: SimpleNamespace, read: SimpleNamespace, decades: np.ndarray, failed_again: np.ndarray
) -> np.ndarray:
    ends, net = read.edge_index, nodes.net
    failed, continuity = read.outcome > g.ASSUMED, (read.kind == 0) | read.through
    apart = ~continuity & (read.kind < len(t.IN_OHMS))
    # Isolation from all the others is insulation by another name.
    insulation = apart & (net[ends[0]] == net[ends[1]])
    two_ended = np.bincount(net, nodes.testable)[net] == 2

    def of_net(values: np.ndarray) -> np.ndarray:
        return _largest(net[ends], values, len(net))[net]

    def of_wire(values: np.ndarray) -> np.ndarray:
        """Where a log names one end of a wire, its reading speaks for the other end too."""
        return np.where(two_ended, of_net(values), _largest(ends, values, len(net)))

    columns = {
        "continuity_tested": of_wire(continuity),
        "continuity_failed": of_wire(continuity & failed),
        "open": of_wire(continuity & np.isin(read.outcome, (g.OPEN, g.BAD))),
        "resistance": of_wire(continuity * decades),
        "insulation_tested": of_net(insulation),
        "insulation_failed": of_net(insulation & failed),
        "insulation": of_net(insulation * decades),
        "isolation_failed": of_net(apart & ~insulation & failed),
        "retest_passed": of_wire(read.recovered),
        "retest_failed": of_wire(failed_again),
    }
    x = np.stack([columns[name] for name in g.READING_FEATURES], axis=1, dtype=np.float32)
    return x * nodes.testable[:, None]


def _largest(ends: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    """The largest value of the readings that end at each place, or 0."""
    largest = np.zeros(size)
    for end in ends:
        np.maximum.at(largest, end, values.astype(float))
    return largest


def _far_ends(net: np.ndarray, testable: np.ndarray) -> np.ndarray:
    pins = np.flatnonzero(testable)
    pins = pins[np.argsort(net[pins], kind="stable")]
    pairs = np.hstack([[pins[:-step], pins[step:]] for step in range(1, MOST_FAR_ENDS + 1)])
    return pairs[:, net[pairs[0]] == net[pairs[1]]]


def _named(names: pd.Series, **arrays: np.ndarray) -> SimpleNamespace:
    return SimpleNamespace(num_nodes=len(names), name=_texts(names), **arrays)


def _texts(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=object, na_value=None)
