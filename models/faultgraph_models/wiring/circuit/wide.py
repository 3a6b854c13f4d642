"""One hypothesis for every wide cause: a group, and the one way in which it fails."""

from collections.abc import Iterator
from math import log
from typing import NamedTuple

import numpy as np

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.clues import Clues
from faultgraph_models.wiring.circuit.groups import Group
from faultgraph_models.wiring.circuit.hypothesis import Hypothesis, Place
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_models.wiring.circuit.spread import Spread, spread_of
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, TESTER_CONNECTION
from faultgraph_schema.wiring.findings import Level, Symptom

# Every channel is open; some are; some read high; or each reading is struck by itself.
OFF, ASKEW, DIRTY, STRUCK = "off", "askew", "dirty", "struck"
DEAD_OPEN, _DEAD_HIGH = 0.985, 0.005


class _Sort(NamedTuple):
    """What a fault of one sort of group is called, and how much of the group it must reach."""

    kind: str
    diagnosis: str
    least_share: float


_SORTS = {
    Level.TEST: _Sort(kinds.WHOLE_TEST, TESTER_CONNECTION, 0.01),
    Level.BOX: _Sort(kinds.BOX, TESTER_CONNECTION, 0.25),
    Level.CONNECTOR: _Sort(kinds.CONNECTOR, TESTER_CONNECTION, 0.15),
    Level.PLUG: _Sort(kinds.PLUG, DAMAGED_WIRE, 0.15),
    Level.NEAR_PLUGS: _Sort(kinds.SPILL, DAMAGED_WIRE, 0.15),
    Level.BUNDLE: _Sort(kinds.BUNDLE, DAMAGED_WIRE, 0.3),
}
_MOST_RECOVERED = 0.15
# Chafing may reach only the outer wires of a bundle.
_CHAFED_SHARE = 0.1
# Smaller groups could account for the failures of these between them. One stands out where it
# fails this many standard deviations more.
_WIDEST, _STANDS_OUT = (Level.TEST, Level.BOX), 3.0
# What fewer nets can account for is never put down to a group. A connector that fails in part
# needs the second number, unless those are most of it, and a box or the whole test the third.
_LEAST_NETS, _POOR_NETS, _WIDEST_NETS = 3, 5, 8
# With this many passes, a log is no list of failures alone.
_ENOUGH_PASSES = 20
# A bundle that scores this much less than another with the same failures isn't tried.
_OUTSCORED = 7.0
# A spill goes from plug to plug in steps of this many metres. Each plug more costs the second.
_SPILL_METRES, _SPILL_EACH, _MOST_SPILLS = 0.7, 2.0, 4


def widest_faults(clues: Clues) -> Iterator[Hypothesis]:
    """Of the whole test and of its boxes, and connectors that are off."""
    for level in (Level.TEST, Level.BOX, Level.CONNECTOR):
        for group in _suspects(clues, level, Symptom.OPEN):
            yield from _dead(clues, group)
    for symptom in (Symptom.HIGH, Symptom.LEAKS):
        found = [fault for level in _WIDEST for fault in _all_struck(clues, level, symptom)]
        # Each has beaten the groups within it, so those aren't tried.
        pins = [set(fault.pins) for fault in found]
        for fault, its in zip(found, pins, strict=True):
            if not any(its < others for others in pins):
                yield fault


def wide_faults(clues: Clues) -> Iterator[Hypothesis]:
    """Of connectors, plugs, plugs that lie together, and bundles."""
    for level in (Level.CONNECTOR, Level.PLUG):
        for group in _suspects(clues, level, None):
            yield from _dead(clues, group)
            yield from _poor_contacts(clues, group)
        for symptom in (Symptom.HIGH, Symptom.LEAKS):
            yield from _all_struck(clues, level, symptom)
    yield from _spills(clues)
    if len(clues.aircraft.bundle_names):
        for symptom in Symptom:
            yield from _all_struck(clues, Level.BUNDLE, symptom)


def _suspects(clues: Clues, level: Level, symptom: Symptom | None) -> Iterator[Group]:
    """The groups with a few failures of that symptom, or of continuity, yet to be explained."""
    groups = clues.groups
    showing = groups.is_continuity if symptom is None else groups.showing[symptom]
    if (puzzling := clues.puzzling & showing).sum() >= _LEAST_NETS - 1:
        # Both ends of a wire may lie in one group.
        for number in np.flatnonzero(groups.members(level) @ puzzling >= _LEAST_NETS - 1):
            yield groups.group(level, int(number))


def is_dead(clues: Clues, channels: list[int]) -> bool:
    return (
        clues.lost_share(channels) >= odds.DEAD_SHARE
        and 2 * clues.checks.opened[channels].sum() >= clues.checks.lost[channels].sum()
        and clues.mostly_read(channels)
        and len({clues.netlist.net_of[pin] for pin in channels if clues.lost[pin]}) >= _LEAST_NETS
    )


def _dead(clues: Clues, group: Group) -> Iterator[Hypothesis]:
    """Nothing is hooked up, or a box, a connector or a plug's lead is off."""
    aircraft, level, pins = clues.aircraft, group.level, group.pins
    if not is_dead(clues, pins):
        return
    hooked = sorted({aircraft.connector_of[pin] for pin in pins} - {-1})
    if level in _WIDEST:
        read = ([pin for pin in aircraft.channels[at] if clues.read[pin]] for at in hooked)
        if any(some and clues.lost_share(some) < odds.DEAD_SHARE for some in read):
            return
    if level == Level.TEST and not _is_wider_than_its_parts(clues):
        return
    kind, chance = {
        Level.TEST: (kinds.WHOLE_TEST, odds.WIDE_CAUSE),
        Level.BOX: (kinds.BOX_DOWN, odds.BOX_DOWN),
        Level.CONNECTOR: (kinds.CONNECTOR, clues.odds.connector_off),
        Level.PLUG: (kinds.CONNECTOR, odds.LEAD_OFF if hooked else odds.LEAD_OR_CONNECTOR_OFF),
    }[level]
    fault = _of_group(group, Symptom.OPEN, OFF, cost(chance), kind, TESTER_CONNECTION)
    fault.loose, fault.open, fault.high = fault.pins, DEAD_OPEN, _DEAD_HIGH
    if level == Level.PLUG:
        # A connector that lifts on that plug's side reads the same.
        fault.places += tuple(Place(g.EQUIPMENT, (at,)) for at in hooked)
    yield fault


def _is_wider_than_its_parts(clues: Clues) -> bool:
    """A test of one cable, or through one connector, is no more than its plugs or that one."""
    aircraft, read = clues.aircraft, np.flatnonzero(clues.run.result)
    connectors = set(aircraft.connector[read].tolist())
    is_one_connector = len(connectors) == 1 and connectors != {-1}
    return len(set(aircraft.plug[read].tolist())) > 2 and not is_one_connector


def _poor_contacts(clues: Clues, group: Group) -> Iterator[Hypothesis]:
    """Some channels are open or resistive. It is fitted to those that no other group explains."""
    channels, least_share = group.pins, _SORTS[group.level].least_share
    if clues.lost_share(channels) < least_share or not clues.mostly_read(channels):
        return
    checks, blamed = clues.checks, clues.likelihood.blamed

    def is_elsewhere(channel: int) -> bool:
        fault = blamed[checks.at[channel][0]] if clues.lost[channel] else None
        return fault is not None and len(fault.pins) > 3 and group.place not in fault.places

    own = [channel for channel in channels if clues.read[channel] and not is_elsewhere(channel)]
    lost = [channel for channel in own if clues.lost[channel]]
    of_parts = checks.high & clues.netlist.has_parts
    nets = len({clues.netlist.net_of[channel] for channel in lost if not of_parts[channel]})
    if nets < max(_LEAST_NETS, min(_POOR_NETS, 0.6 * len(own))):
        return
    if len(lost) < least_share * len(own):
        return
    # With no hook-up, a plug stands for its lead and connector too.
    of_tester = group.level == Level.CONNECTOR or clues.aircraft.connector_of[channels[0]] < 0
    if group.level == Level.CONNECTOR:
        chance = odds.CONNECTOR_POOR
    else:
        chance = odds.LEAD_OR_CONNECTOR_OFF if of_tester else _shared_chance(clues, group.level)
    sort = _SORTS[Level.CONNECTOR if of_tester else group.level]
    if not of_tester and _comes_and_goes(clues, group):
        return

    share = min(max(round(len(lost) / len(own), 1), 0.25), 0.95)
    high = float(checks.high[lost].mean())
    # One that fails in one way only leaves a failure of the other way to the wire.
    mixes = {0.005: 0.35, 0.995: 0.35, min(max(round(high, 1), 0.2), 0.8): 0.3 / 3}
    for mix, its_chance in mixes.items():
        if abs(mix - high) < 0.3 and (of_tester or mix > 0.5):
            symptom, form = (Symptom.HIGH, DIRTY) if mix > 0.5 else (Symptom.OPEN, ASKEW)
            prior = cost(chance * its_chance) + log(len(own)) / 2
            fault = _of_group(group, symptom, form, prior, sort.kind, sort.diagnosis)
            fault.loose, fault.open, fault.high = fault.pins, share * (1 - mix), share * mix
            if mix > 0.9:
                fault.spares = frozenset(spread_of(clues.groups, group, symptom).beyond.tolist())
            yield fault


def _all_struck(clues: Clues, level: Level, symptom: Symptom) -> Iterator[Hypothesis]:
    """Of bundles that overlap, only those that explain their failures about as well as any."""
    found = (_struck(clues, group, symptom) for group in _suspects(clues, level, symptom))
    kept: list[tuple[float, set[int]]] = []
    for score, fault in sorted(filter(None, found), key=lambda scored: -scored[0]):
        failed = {check for check in fault.struck if clues.puzzling[check]}
        better = (its for top, its in kept if top > score + _OUTSCORED and level == Level.BUNDLE)
        if not any(2 * len(failed & its) > len(failed) for its in better):
            kept.append((score, failed))
            yield fault


def _struck(clues: Clues, group: Group, symptom: Symptom) -> tuple[float, Hypothesis] | None:
    """Each of the group's checks fails by one chance. With its score against lone faults."""
    groups, level = clues.groups, group.level
    sort, least = _SORTS[level], _WIDEST_NETS if level in _WIDEST else _LEAST_NETS
    if (clues.puzzling & groups.showing[symptom])[group.checks].sum() < least:
        return None
    if (
        sort.diagnosis == DAMAGED_WIRE
        and symptom != Symptom.LEAKS
        and _comes_and_goes(clues, group)
    ):
        return None
    spread = spread_of(groups, group, symptom)
    # What another fault explains well is no evidence for this one, nor against it.
    failed = spread.failed[clues.puzzling[spread.failed]]
    if symptom == Symptom.LEAKS:
        failed = failed[~clues.is_broken[groups.net_of_check[failed]]]
    elif symptom == Symptom.HIGH:
        # One part can raise many readings through it, which only `parts` can tell.
        failed = failed[~groups.through[failed]]
    if len(np.unique(groups.net_of_check[failed])) < least:
        return None
    is_contact = symptom == Symptom.HIGH and level in (Level.CONNECTOR, Level.PLUG)
    if is_contact and 4 * len(spread.shifted) < len(spread.shifted) + len(spread.passed):
        return None  # the others read as usual, so these are poor contacts
    struck = len(failed) + len(spread.shifted)
    # Those that only fail as a wider group's do would have shown this fault too.
    of_sort = groups.is_continuity[group.checks] != (symptom == Symptom.LEAKS)
    spared = len(spread.passed) + (clues.is_struck[group.checks] & of_sort).sum()
    share = min(struck / (struck + spared), DEAD_OPEN)
    is_sampled = len(spread.passed) >= _ENOUGH_PASSES or clues.mostly_tested(group.pins)
    is_chafing = (level, symptom) == (Level.BUNDLE, Symptom.LEAKS)
    if (
        share < max(_CHAFED_SHARE if is_chafing else sort.least_share, spread.least_share)
        or not is_sampled
    ):
        return None
    if level == Level.TEST and not _is_wider_than_its_parts(clues):
        return None

    prior = cost(_shared_chance(clues, level)) + log(struck + spared) / 2
    if level == Level.NEAR_PLUGS:
        prior += _SPILL_EACH * len(group.place.parts)
    rate = _rate_elsewhere(clues, group, symptom)
    score = len(failed) * log(share / rate) + spared * log(1 - share) - prior
    if score <= 0 or (level in _WIDEST and not _fails_throughout(clues, spread, failed)):
        return None
    fault = _of_group(group, symptom, STRUCK, prior, sort.kind, sort.diagnosis)
    if level in _WIDEST:
        # Where a box and the whole test both could be the cause, only one is.
        connectors = np.unique(clues.aircraft.connector[group.pins]).tolist()
        fault.slots += tuple((STRUCK, symptom, at) for at in connectors)
    fault.struck = tuple(sorted([*spread.failed.tolist(), *spread.passed.tolist()]))
    chances = [round(share, 2) * (symptom == one) for one in Symptom]
    fault.open, fault.high, fault.leaky = (min(chance, DEAD_OPEN) for chance in chances)
    return score, fault


def _comes_and_goes(clues: Clues, group: Group) -> bool:
    """Many failures that pass on the second try are the tester's contacts, and not damage."""
    groups = clues.groups
    failed = (groups.failed & groups.is_continuity)[group.checks].sum()
    return groups.recovered[group.checks].sum() > max(2, _MOST_RECOVERED * failed)


def _shared_chance(clues: Clues, level: Level) -> float:
    sort = Level.PLUG if level == Level.NEAR_PLUGS else level
    return odds.WIDE_CAUSE / clues.groups.members(sort).shape[0]


def _rate_elsewhere(clues: Clues, group: Group, symptom: Symptom) -> float:
    """How often this run's checks show the symptom by chance, outside the group."""
    groups = clues.groups
    outside = groups.counts & (groups.is_continuity != (symptom == Symptom.LEAKS))
    outside[group.checks] = False
    failing = (outside & clues.puzzling & groups.showing[symptom]).sum()
    return float(np.clip(failing / (outside.sum() + 100), odds.LEAK, 0.03))


def _fails_throughout(clues: Clues, spread: Spread, failed: np.ndarray) -> bool:
    """Whether a wide group still fails once the smaller ones that stand out in it are taken away.

    If not, those are the causes: the smallest group wins.
    """
    struck, read = np.zeros((2, clues.checks.count))
    struck[failed] = struck[spread.shifted] = 1
    read[spread.passed] = 1
    read += struck
    share, left = struck.sum() / read.sum(), read > 0
    for level in (Level.BOX, Level.CONNECTOR, Level.PLUG, Level.BUNDLE):
        members = clues.groups.members(level).sign()
        excess = members @ struck - share * (members @ read)
        stands_out = excess > _STANDS_OUT * np.sqrt(share * (1 - share) * (members @ read)) + 1
        left &= stands_out @ members == 0
    return bool(left[failed].sum() >= _WIDEST_NETS and 2 * struck[left].mean() > share)


def _spills(clues: Clues) -> Iterator[Hypothesis]:
    """From each of the wettest plugs, take in the plugs nearby whose other nets leak too."""
    groups = clues.groups
    leaking = clues.puzzling & groups.showing[Symptom.LEAKS]
    if leaking.sum() <= _LEAST_NETS:
        return
    members = groups.members(Level.PLUG).sign()
    points = clues.aircraft.topology.plugs[["x", "y", "z"]].fillna({"z": 0}).to_numpy()
    sound = ~groups.is_continuity & ~groups.failed

    def worth(uncovered: np.ndarray) -> np.ndarray:
        """Of each plug, if half of a wet plug's nets leak."""
        gained = members @ (leaking & uncovered) * log(0.5 / 0.01)
        return gained + members @ (sound & uncovered) * log(0.4) - _SPILL_EACH

    uncovered = np.ones(clues.checks.count, bool)
    for _ in range(_MOST_SPILLS):
        worths, plugs = np.where(np.isnan(points[:, 0]), 0, worth(uncovered)), []
        near = np.zeros(len(points), bool)
        while worths.max() > 0:
            plugs.append(int(worths.argmax()))
            uncovered[groups.group(Level.PLUG, plugs[-1]).checks] = False
            near |= np.linalg.norm(points - points[plugs[-1]], axis=1) < _SPILL_METRES
            worths = np.where(near, worth(uncovered), 0)
        if len(plugs) > 1 and (
            found := _struck(clues, groups.plugs_together(plugs), Symptom.LEAKS)
        ):
            yield found[1]


def _of_group(
    group: Group, symptom: Symptom, form: str, prior: float, kind: str, diagnosis: str
) -> Hypothesis:
    place = group.place
    # A group has one fault of its contacts at most, and a bundle may be both cut and crushed.
    of_contacts = symptom != Symptom.LEAKS and group.level != Level.BUNDLE
    slot = (kinds.CONNECTOR if of_contacts else symptom, place.of, *place.parts)
    pins = tuple(group.pins)
    return Hypothesis(
        kind, diagnosis, (place,), form, prior, pins, (slot,), level=group.level, symptom=symptom
    )
