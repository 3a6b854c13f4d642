"""The limits that each reading is held to: the strictest that anyone stated, or else our own."""

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.builds import ALL_OPEN, as_operated
from faultgraph_rules.wiring.design.connectivity import components
from faultgraph_rules.wiring.design.netlist import NO_PIN, Netlist, netlist_of
from faultgraph_rules.wiring.design.resistances import ValuedParts, wire_limit
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.parts import OPEN_CONTACT, WHEN_OPERATED

# A passing reading is marked when it is this many times its expected value, and this much more.
_FAR_TIMES, _FAR_OHMS = 1.25, 0.5

# A meter may read this much too low, and a wire that is cold, and shorter or thicker than drawn,
# this share of its expected value.
_METER_ERROR_OHMS, _LEAST_SHARE = 0.1, 0.25

_OPTIONAL = ("min_ohms", "max_ohms", "min_value", "max_value", "qualifier", "against")

_Range = tuple[np.ndarray, np.ndarray]


def with_limits(readings: pd.DataFrame, topology: t.Topology) -> pd.DataFrame:
    """Fill in the limits, and add `expected` (ohms, or NaN) and `joined` (current may pass).

    Each reading is taken in the circuit that its `operated` parts make.
    """
    if "operated" not in readings or readings["operated"].isna().all():
        return _with_limits(readings, topology)
    states = readings["operated"].fillna("").to_numpy(dtype=object, copy=True)
    # Pins that their own circuit parts read as with every contact open, so all such rows share it.
    states[_are_parted(readings, states, topology)] = ALL_OPEN
    rows_of = readings.groupby(states).indices
    limited = [
        _with_limits(readings.iloc[rows], as_operated(topology, operated))
        for operated, rows in rows_of.items()
    ]
    return pd.concat(limited).iloc[np.argsort(np.concatenate(list(rows_of.values())))]


def _are_parted(readings: pd.DataFrame, states: np.ndarray, topology: t.Topology) -> np.ndarray:
    """Whether a row has parts operated, and nothing then ties its two pins together."""
    netlist = netlist_of(as_operated(topology, ALL_OPEN))
    contacts = topology.parts[topology.parts["kind"].isin(WHEN_OPERATED)]
    names, rests_closed = contacts["part"].to_numpy(dtype=object), contacts["kind"] != OPEN_CONTACT
    ends, read = (
        np.array([netlist.places(rows[end]) for end in ("node", "other")])
        for rows in (contacts, readings)
    )
    parted = (states != "") & (read != NO_PIN).all(axis=0)
    asked = np.flatnonzero(parted)
    # Each state is worked out among these groups alone, since there is one for every breaker.
    pins = np.hstack([ends, read[:, asked]])
    groups, numbers = np.unique(netlist.group[pins], return_inverse=True)
    ends, read = np.hsplit(numbers.reshape(pins.shape), [len(contacts)])
    for operated, rows in pd.Series(asked).groupby(states[asked]).indices.items():
        is_closed = rests_closed.to_numpy() ^ np.isin(names, operated.split(t.BETWEEN_OPERATED))
        near, far = components(len(groups), *ends[:, is_closed])[read[:, rows]]
        parted[asked[rows]] = near != far
    return parted


def _with_limits(readings: pd.DataFrame, topology: t.Topology) -> pd.DataFrame:
    netlist = netlist_of(topology)
    parts, net, group = netlist.parts, netlist.point_net, netlist.point_group
    readings = readings.assign(**{name: np.nan for name in _OPTIONAL if name not in readings})
    kind = readings["kind"].to_numpy(dtype=object)
    continuity, diode = kind == t.CONTINUITY, kind == t.DIODE
    insulating = (kind == t.INSULATION) | (kind == t.ISOLATION)
    near, named, far = _ends(readings, netlist, continuity)
    one_net = net[near] == net[far]
    joined = netlist.conducts(near, far) | (~diode & netlist.conducts(far, near))
    joined = np.where(near == far, continuity, joined | (continuity & topology.joins_nothing))
    through = ~one_net & (group[near] == group[far]) & joined & (near != NO_PIN)
    of_wires = continuity & ~through
    of_parts = through & (
        continuity | (insulating & (netlist.point_ohmic[near] == netlist.point_ohmic[far]))
    )
    of_parts &= continuity | (named >= 0)
    insulating &= ~of_parts

    def of_ends(limit: str, stricter: np.ufunc, aircraft: str) -> np.ndarray:
        limits = np.append(topology.nodes[limit].to_numpy(), np.nan)
        return stricter(stricter(limits[near], limits[named]), topology.stated_limit(aircraft))

    least, most = (readings[name].to_numpy(float) for name in ("min_ohms", "max_ohms"))
    # A low-voltage scan's "over 10 MΩ" shows that two nets are apart, and nothing of insulation.
    scanned = (kind == t.ISOLATION) & (least > 0) & (readings["qualifier"] == t.ABOVE).to_numpy()
    insulation = of_ends("min_insulation_ohms", np.fmax, t.INSULATION)
    least = np.fmax(least, np.where(insulating & ~scanned, insulation, np.nan))
    resistance = of_ends("max_resistance_ohms", np.fmin, t.CONTINUITY)
    most = np.fmin(most, np.where(of_wires, resistance, np.nan))
    least, most = _stricter((least, most), _stated_ranges(netlist, near, far), of_wires | of_parts)

    own = netlist.nominal.between(near, far) if _has_values(netlist) else np.zeros(len(near))
    own[np.isinf(own) | ~(of_wires | of_parts) | (of_wires & ~one_net)] = np.nan
    solved = of_parts & (own > 0)
    if solved.any():
        predicted = netlist.ohms_range(near, far)
        guessed = group[parts.near[parts.resistive & ~parts.has_tolerance]]
        is_stated = solved & ~np.isin(group[near], guessed)
        least, most = _stricter((least, most), predicted, is_stated)
        # A lower limit of zero says nothing, and would pass a shorted part.
        least = np.where(solved & ~(least > 0), predicted[0], least)
        most = np.where(solved & np.isnan(most), predicted[1], most)
    # Whatever else lies between two nets, it doesn't read as a bare wire.
    least = np.where(of_parts & ~(least > 0), t.MAX_RESISTANCE_OHMS, least)
    least = np.where(insulating & np.isnan(least), t.MIN_INSULATION_OHMS, least)
    most = np.where(continuity & np.isnan(most), wire_limit(own), most)

    unknown = net[netlist.pin_count :][np.isnan(netlist.conductor_ohms)]
    is_known = one_net & (near != far) & ~np.isin(net[near], unknown)
    least_volts, most_volts = _diode_limits(readings, netlist, near, far, diode)
    return readings.assign(
        min_ohms=least,
        max_ohms=most,
        min_value=least_volts,
        max_value=most_volts,
        expected=np.where(solved | is_known, own, np.nan),
        joined=joined,
    )


def far_above(judged: pd.DataFrame) -> pd.Series:
    """The readings that pass, though they are far above what the design predicts."""
    is_high = judged["ohms"] > _FAR_TIMES * judged["expected"] + _FAR_OHMS
    return is_high & (judged["qualifier"] == t.EXACT) & (judged["result"] == t.PASS)


def impossibly_low(limited: pd.DataFrame) -> pd.Series:
    """The continuity readings that are under zero, or under what their wires can have."""
    error = limited["max_ohms"].clip(upper=_METER_ERROR_OHMS)
    is_low = limited["ohms"] < _LEAST_SHARE * limited["expected"].fillna(0) - error
    return is_low & (limited["kind"] == t.CONTINUITY) & (limited["qualifier"] != t.ABOVE)


def without_leads(readings: pd.DataFrame, topology: t.Topology) -> pd.DataFrame:
    """Take the tester's leads off each continuity reading, at the pins that it names."""
    leads = np.append(np.nan_to_num(topology.nodes["lead_ohms"].to_numpy()), 0)
    if not leads.any():
        return readings
    row_of = netlist_of(topology).places
    both = leads[row_of(readings["node"])] + leads[row_of(readings["other"])]
    less = (readings["ohms"] - both).round(9)
    # Far under zero, the leads aren't as the hook-up says. A bound says nothing of that.
    is_zero = (less >= -_METER_ERROR_OHMS) | (readings["qualifier"] != t.EXACT)
    less = less.mask((less < 0) & is_zero, 0)
    return readings.assign(
        ohms=readings["ohms"].mask((readings["kind"] == t.CONTINUITY) & (both > 0), less)
    )


def _ends(
    readings: pd.DataFrame, netlist: Netlist, continuity: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each reading's node, the other one that it names or -1, and the point that it is read to.

    For a lone pin that is the structure, the other pin of a net of two, or else the pin itself.
    """
    near, named = (netlist.places(readings[end]) for end in ("node", "other"))
    pins, net = np.flatnonzero(netlist.reachable), netlist.point_net[near]
    count, total = (
        np.bincount(netlist.point_net[pins], w, netlist.point_count) for w in (None, pins)
    )
    partner = np.where((count[net] == 2) & netlist.reachable[near], total[net] - near, near)
    to_ground = ~continuity | (readings["against"] == t.GROUND).to_numpy()
    lone = np.where(to_ground, netlist.structure, partner).astype(int)
    return near, named, np.where(named >= 0, named, lone)


def _has_values(netlist: Netlist) -> bool:
    return bool(netlist.parts.resistive.any() or (netlist.conductor_ohms > 0).any())


def _stricter(limits: _Range, others: _Range, rows: np.ndarray) -> _Range:
    least, most = (np.where(rows, limit, np.nan) for limit in others)
    return np.fmax(limits[0], least), np.fmin(limits[1], most)


def _stated_ranges(netlist: Netlist, near: np.ndarray, far: np.ndarray) -> _Range:
    """A program's range holds between its two nets. Within one net, it holds for its own pins."""

    def pairs(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        size, nets = netlist.point_count, netlist.point_net[[one, other]]
        low, high = np.sort(np.where(nets[0] == nets[1], np.array([one, other]) + size, nets), 0)
        return low * 2 * size + high

    parts = netlist.parts
    return _range_by(pairs(parts.near, parts.far), parts, parts.stated, pairs(near, far))


def _diode_limits(
    readings: pd.DataFrame, netlist: Netlist, near: np.ndarray, far: np.ndarray, diode: np.ndarray
) -> _Range:
    def pairs(anode: np.ndarray, cathode: np.ndarray) -> np.ndarray:
        return netlist.point_net[anode] * netlist.point_count + netlist.point_net[cathode]

    parts = netlist.parts
    own, forwards = pairs(parts.near, parts.far), pairs(near, far)
    least, most = (readings[name].to_numpy(float) for name in ("min_value", "max_value"))
    stated = _range_by(own, parts, parts.diode & parts.has_tolerance, forwards)
    least, most = _stricter((least, most), stated, diode)
    usual = _range_by(own, parts, parts.diode, forwards)
    least = np.where(diode & ~(least > 0), np.fmax(usual[0], least), least)
    most = np.where(diode & np.isnan(most), usual[1], most)
    # Backwards it must block, whatever range the log gives.
    blocked = diode & ~netlist.conducts(near, far)
    backwards = _range_by(own, parts, parts.diode, pairs(far, near))[1]
    return np.fmax(least, np.where(blocked, 2 * backwards, np.nan)), most


def _range_by(
    keys: np.ndarray, parts: ValuedParts, which: np.ndarray, wanted: np.ndarray
) -> _Range:
    """For each wanted key, the narrowest range of the chosen parts that have it, or NaN."""
    known, number = np.unique(keys[which], return_inverse=True)
    least, most = np.full((2, len(known) + 1), np.nan)
    np.fmax.at(least, number, parts.least[which])
    np.fmin.at(most, number, parts.most[which])
    row = np.where(np.isin(wanted, known), np.searchsorted(known, wanted), -1)
    return least[row], most[row]
