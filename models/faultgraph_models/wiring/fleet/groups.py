"""The groups in which faults are counted, and the share of the faults that chance gives each."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree

from faultgraph_models.wiring.fleet.line import CONTACT, Line
from faultgraph_rules.wiring.design.neighbours import look_alike_plugs
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import fleet as f

_ZONE_METRES = (0.3, 0.6, 1.2, 2.4)
_MOST_IN_A_ZONE = 64
# One sharp edge can do any of these.
_CHAFING = (kinds.WIRE_DAMAGE, kinds.LEAK, kinds.SHORT_CIRCUIT, kinds.BUNDLE)
_SEEN_IN_INSULATION = {kinds.LEAK, kinds.SHORT_CIRCUIT}
# A pair of plugs is compared with this many others that are about as far apart.
_LIKE_PAIRS = 20


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of one sort, such as the types of plug, for faults of these kinds."""

    pattern: str
    kinds: tuple[str, ...]
    # What the members are, and their names.
    of: str
    names: pd.Index
    # Groups by members.
    holds: sparse.csr_array
    # By airframe and member, how much of the airframe's chance of a fault lies there.
    size: np.ndarray
    labels: pd.Index | None = None
    # How many of a group's members a fault must name.
    least: int = 1

    def scope(self, group: int) -> f.PatternScope:
        members = self.names[self.holds[[group]].indices]
        return f.PatternScope(self.kinds, self.of, tuple(members), self.least)


def all_groups(line: Line) -> Iterator[Groups]:
    yield from _of_the_aircraft(line)
    yield from _of_the_set_up(line)


def by_label(labels: pd.Series | np.ndarray) -> tuple[sparse.csr_array, pd.Index]:
    """A group for each label, which holds the members that have it."""
    codes, distinct = pd.factorize(labels)
    members = np.flatnonzero(codes >= 0)
    shape = len(distinct), len(codes)
    holds = sparse.csr_array((np.ones(len(members)), (codes[members], members)), shape)
    return holds, pd.Index(distinct)


def near_plugs(line: Line, metres: float) -> sparse.csr_array:
    """Each plug with those around it. One that has no position stands alone."""
    count = len(line.plugs)
    placed = np.flatnonzero(line.plugs[["x", "y"]].notna().all(axis=1))
    points = line.plugs[["x", "y", "z"]].fillna(0).to_numpy()[placed]
    away, nearest = KDTree(points).query(points, _MOST_IN_A_ZONE, distance_upper_bound=metres)
    centre, rank = np.nonzero(np.isfinite(away))
    ends = placed[centre], placed[nearest[centre, rank]]
    near = sparse.csr_array((np.ones(len(centre)), ends), (count, count))
    return (near + sparse.eye_array(count, format="csr")).sign()


def _bundles(line: Line) -> tuple[sparse.csr_array, pd.Index]:
    """The pins whose wires run in each stretch. Stretches with the same wires are one group."""
    ends = line.design.bundles.merge(line.design.wires[["wire", "node"]])
    ends = ends.assign(pin=line.pins.index.get_indexer(ends["node"])).query("pin >= 0")
    names = defaultdict(list)
    for bundle, pins in ends.groupby("bundle")["pin"]:
        names[tuple(np.unique(pins))].append(bundle)
    group = np.arange(len(names)).repeat([len(pins) for pins in names])
    pin = np.array([pin for pins in names for pin in pins], int)
    holds = sparse.csr_array((np.ones(len(pin)), (group, pin)), (len(names), len(line.pins)))
    return holds, pd.Index([" or ".join(alike) for alike in names.values()], dtype="str")


def _each(names: pd.Index) -> sparse.csr_array:
    return sparse.eye_array(len(names), format="csr")


def _totals(of: np.ndarray, seen: np.ndarray, count: int) -> np.ndarray:
    """By airframe, how many of the pins that were seen have each number."""
    numbers = np.broadcast_to(of, seen.shape)
    rows = (row[here & (row >= 0)] for row, here in zip(numbers, seen, strict=True))
    return np.array([np.bincount(row, minlength=count) for row in rows])


def _of_the_aircraft(line: Line) -> Iterator[Groups]:
    pins, plugs, connectors = line.pins.index, line.plugs.index, line.connector_names
    # A type with one plug is no more than that plug, which is the smallest zone.
    types = by_label(line.plugs["type"].where(line.plugs["type"].duplicated(keep=False)))
    gauges, bundles = by_label(line.pins["gauge"]), _bundles(line)
    around = [near_plugs(line, metres) for metres in _ZONE_METRES]
    zones = sparse.vstack([_each(plugs), *around], format="csr")
    by_plug = {test: _totals(line.plug, seen, len(plugs)) for test, seen in line.seen.items()}
    by_connector = _totals(line.connector, line.seen[False], len(connectors))

    real = set(line.faults.loc[~line.faults["set_up"], "kind"])
    causes = [(kind,) for kind in sorted(real)]
    for cause in causes + [_CHAFING] * (len(real.intersection(_CHAFING)) > 1):
        test = _SEEN_IN_INSULATION.issuperset(cause)
        yield Groups(f.PLUG_TYPE, cause, f.PLUG, plugs, types[0], by_plug[test], types[1])
        yield Groups(f.WIRE_TYPE, cause, f.PIN, pins, gauges[0], line.seen[test], gauges[1])
        yield Groups(f.ZONE, cause, f.PLUG, plugs, zones, by_plug[test])
        if set(cause) <= set(_CHAFING):
            yield Groups(f.BUNDLE, cause, f.PIN, pins, bundles[0], line.seen[test], bundles[1])
        if cause not in (_CHAFING, (kinds.WIRE_DAMAGE,)):
            yield Groups(f.PINS, cause, f.PIN, pins, _each(pins), line.seen[test])

    # A worn contact of the tester reads just as a broken wire does.
    opens = kinds.WIRE_DAMAGE, CONTACT
    yield Groups(f.LEAD, opens, f.PIN, pins, _each(pins), line.seen[False])
    yield Groups(
        f.TESTER_CONNECTOR, opens, f.EQUIPMENT, connectors, _each(connectors), by_connector
    )


def _of_the_set_up(line: Line) -> Iterator[Groups]:
    plugs, connectors = line.plugs.index, line.connector_names
    channels = _totals(line.connector, line.connector >= 0, len(connectors))
    # A small connector may work loose as often as any, and a large one more often.
    used = channels > 0
    usual = channels.sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True).clip(1)
    size = np.maximum(channels, usual) * used
    loose = kinds.CONNECTOR, kinds.SWAPPED_CONNECTORS
    yield Groups(f.TESTER_CONNECTOR, loose, f.EQUIPMENT, connectors, _each(connectors), size)
    yield Groups(f.LEAD, loose, f.PLUG, plugs, _each(plugs), np.ones((line.size, len(plugs))))

    box = line.connectors["name"].map(line.design.equipment.set_index("equipment")["parent"])
    if len(line.testers) > 1:
        box = box.astype("str") + f.OF_TESTER + line.connectors["tester"]
    on_box, boxes = by_label(box)
    yield Groups(f.TESTER, (kinds.BOX_DOWN,), f.EQUIPMENT, boxes, _each(boxes), used @ on_box.T)


def plug_pairs(line: Line) -> tuple[Groups, np.ndarray]:
    """The pairs of look-alike plugs, and the share of the swaps that chance gives each.

    Close pairs are swapped more often, and the line itself shows by how much.
    """
    pairs = look_alike_plugs(line.design).sort_values("metres")
    ends = [line.plugs.index.get_indexer(pairs[end]) for end in ("first", "second")]
    at = np.tile(np.arange(len(pairs)), 2), np.concatenate(ends)
    holds = sparse.csr_array((np.ones(2 * len(pairs)), at), (len(pairs), len(line.plugs)))
    cause, size = (kinds.PLUG_SWAP,), np.ones((line.size, len(line.plugs)))
    groups = Groups(f.PLUG_PAIR, cause, f.PLUG, line.plugs.index, holds, size, least=2)
    faults, named = naming(line, groups)
    swaps = pd.Series(((named @ holds.T) >= 2).sum(axis=0), dtype=float)
    like = swaps.rolling(_LIKE_PAIRS + 1, center=True, min_periods=1)
    rate = np.maximum((like.sum() - swaps) / (like.count() - 1).clip(lower=1), swaps.mean())
    # Where few plugs look alike, all swaps fall on them, and they need their labels all the same.
    return groups, np.minimum(rate.to_numpy() / max(1, len(faults)), 0.25)


def naming(line: Line, groups: Groups) -> tuple[np.ndarray, sparse.csr_array]:
    """The numbers of the faults that count in these groups, and which members each names."""
    places = line.places[line.places["of"] == groups.of]
    places = places[line.faults["kind"].isin(groups.kinds).to_numpy()[places["fault"]]]
    member = groups.names.get_indexer(places["name"])
    faults = np.flatnonzero(line.faults["kind"].isin(groups.kinds))
    at = faults.searchsorted(places["fault"])[member >= 0], member[member >= 0]
    return faults, sparse.csr_array((np.ones(len(at[0])), at), (len(faults), len(groups.names)))
