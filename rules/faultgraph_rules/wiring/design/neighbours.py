"""Which pins are adjacent, which plugs look alike, and which pins are ends of one wire."""

import re
import string
from collections import defaultdict

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.netlist import NO_NET, netlist_of, nets, testable_nodes
from faultgraph_schema.wiring.tables import Topology

# How far a tester's lead stretches to the wrong plug, and how many such plugs are considered.
REACH_METRES = 1.0
MOST_LOOK_ALIKES = 5
# On a larger net, each pin is linked to this many others, which keeps the links linear.
MOST_FAR_ENDS = 8

_LETTERS = [*string.ascii_letters[26:], *string.ascii_letters[:26]]
_LETTERS += [letter * 2 for letter in string.ascii_uppercase]
_LETTER_PLACES = {letter: place for place, letter in enumerate(_LETTERS)}
# Inserts leave out the letters that could be misread.
_OFTEN_SKIPPED = {"I", "O", "Q", "i", "l", "o", "II", "OO", "QQ"}


def pin_order(pin: str) -> tuple[int, str, int]:
    """Sorts pins as they lie on an insert: 1, 2, 10, or A to Z, then a to z, then AA."""
    if pin in _LETTER_PLACES:
        return 1, "", _LETTER_PLACES[pin]
    if numbered := re.fullmatch(r"(.*?)([0-9]{1,9})", pin):
        return 0, numbered[1], int(numbered[2])
    return 2, pin, 0


def _touch(first: tuple[int, str, int], second: tuple[int, str, int]) -> bool:
    if first[0] != second[0]:
        return False
    if first[0] == 0:
        return first[1] == second[1] and second[2] - first[2] == 1
    # Pins with names (GND, VCC) have no known places, so neighbours by name stand in.
    return first[0] == 2 or _OFTEN_SKIPPED.issuperset(_LETTERS[first[2] + 1 : second[2]])


def side_by_side(topology: Topology) -> np.ndarray:
    """[2, pairs] of pins, by their rows, that lie next to each other on one plug."""
    rows = np.flatnonzero(netlist_of(topology).reachable)
    nodes = topology.nodes.iloc[rows]
    plug = pd.factorize(nodes["plug"], sort=True)[0]
    pin, names = pd.factorize(nodes["pin"])
    places = sorted(set(map(pin_order, names)))
    rank = {place: number for number, place in enumerate(places)}
    place = np.array([rank[pin_order(name)] for name in names], int)[pin]
    order = np.lexsort((place, plug))
    pairs = np.array([order[:-1], order[1:]])
    pairs = pairs[:, plug[pairs[0]] == plug[pairs[1]]]
    # Plugs share a few pins' names, so each two are compared once.
    codes, number = np.unique(place[pairs[0]] * len(places) + place[pairs[1]], return_inverse=True)
    steps = zip(*np.divmod(codes, max(len(places), 1)), strict=True)
    touching = np.array([_touch(places[one], places[other]) for one, other in steps], bool)
    return rows[pairs[:, touching[number]]]


def adjacent_pins(topology: Topology) -> pd.DataFrame:
    """The pairs of `side_by_side` by their nodes' names (`first`, `second`)."""
    first, second = topology.nodes["node"].to_numpy(dtype=object)[side_by_side(topology)]
    return pd.DataFrame({"first": first, "second": second}, dtype="str")


def far_ends(topology: Topology) -> pd.DataFrame:
    """Pairs of nodes (`first`, `second`) of one net."""
    pins: dict[int, list[str]] = defaultdict(list)
    for node, net in nets(topology).items():
        pins[net].append(node)
    pins.pop(NO_NET, None)
    pairs = {
        (first, second)
        for ends in map(sorted, pins.values())
        for place, first in enumerate(ends, 1)
        for second in ends[place : place + MOST_FAR_ENDS]
    }
    return pd.DataFrame(sorted(pairs), columns=["first", "second"])


def look_alike_plugs(topology: Topology) -> pd.DataFrame:
    """Pairs of plugs (`first`, `second`, `metres`) that a tester's lead could be swapped between.

    They are of one type, or have as many pins where no type is given, and are within reach.
    Plugs with no position are taken to be near their neighbours in the hook-up, or by name.
    """
    from scipy.spatial import KDTree

    pins = testable_nodes(topology).sort_values("equipment").groupby("plug")["equipment"]
    plugs = topology.plugs.join(pins.agg(pins="size", connector="first"), on="plug", how="inner")
    plugs["shape"] = plugs["type"].fillna(plugs["pins"].astype(str) + " pins")
    plugs["placed"] = plugs[["x", "y"]].notna().all(axis=1)

    pairs: dict[tuple[str, ...], float] = {}
    for (_, placed), alike in plugs.sort_values("plug").groupby(["shape", "placed"]):
        if placed:
            names, points = alike["plug"].tolist(), alike[["x", "y", "z"]].fillna(0).to_numpy()
            metres, nearest = KDTree(points).query(points, MOST_LOOK_ALIKES + 1)
            for row, column in np.argwhere(metres <= REACH_METRES):
                pair = sorted({names[row], names[nearest[row, column]]})
                pairs[tuple(pair)] = float(metres[row, column])
        else:
            hook_up = zip(alike["connector"].fillna(""), alike["plug"], strict=True)
            names = [plug for _, plug in sorted(hook_up, key=lambda p: (p[0], pin_order(p[1])))]
            for place, first in enumerate(names, 1):
                for second in names[place : place + MOST_LOOK_ALIKES // 2]:
                    pairs[tuple(sorted((first, second)))] = np.nan
    rows = [(*pair, metres) for pair, metres in sorted(pairs.items()) if len(pair) == 2]
    return pd.DataFrame(rows, columns=["first", "second", "metres"])
