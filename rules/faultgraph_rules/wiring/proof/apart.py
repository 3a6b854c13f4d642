"""Whether every two nets are apart. The pairs are never listed, so the cost is that of the nets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.evidence import Evidence
from faultgraph_rules.wiring.proof.requirements import STRUCTURE


class _Tests(NamedTuple):
    """What is known of a net, with a bit for each test or zone."""

    # It was present as it is now.
    present: int
    against_all: int
    zones: int


def not_shown_apart(
    design: Netlist, pins: np.ndarray, evidence: Sequence[Evidence], zones: Sequence[np.ndarray]
) -> Iterator[tuple[int, int, int]]:
    """The fewest nets to read against all, taken greedily.

    Each comes as one of its pins, a pin that it may touch, and how many nets it may touch. Two
    nets are apart if one test had both, and read between them or read either against all. Two
    that were never in one of the `zones` needn't be.
    """
    # All that is grounded is one conductor. It is always there, and can't be read against all.
    group = np.where(design.grounded, STRUCTURE, design.group)
    numbers, first = np.unique(group[pins], return_index=True)
    pin_of = dict(zip(numbers.tolist(), np.flatnonzero(pins)[first].tolist(), strict=True))
    tests = _tests(numbers, group, evidence, zones)
    read_between = _read_between(group, evidence)

    alike: dict[_Tests, dict[int, None]] = defaultdict(dict)
    for number, its_tests in tests.items():
        alike[its_tests][number] = None
    unproved = {one: [other for other in alike if not _apart(one, other)] for one in alike}

    def may_touch(number: int) -> int:
        kinds = unproved[tests[number]]
        shown = sum(n in alike[kind] for n in read_between[number] for kind in kinds)
        return sum(len(alike[kind]) for kind in kinds) - shown - (tests[number] in kinds)

    doubts = {number: may_touch(number) for number in tests if unproved[tests[number]]}
    for number in sorted(doubts.keys() - {STRUCTURE}, key=lambda n: (-doubts[n], n)):
        if may_touch(number):
            others = (n for kind in unproved[tests[number]] for n in reversed(alike[kind]))
            other = next(n for n in others if n != number and n not in read_between[number])
            yield pin_of[number], pin_of[other], doubts[number]
            del alike[tests[number]][number]


def _apart(one: _Tests, other: _Tests) -> bool:
    shown = one.present & other.present & (one.against_all | other.against_all)
    return bool(shown or not one.zones & other.zones)


def _tests(
    numbers: np.ndarray,
    group: np.ndarray,
    evidence: Sequence[Evidence],
    zones: Sequence[np.ndarray],
) -> dict[int, _Tests]:
    present, against_all, in_zones = np.zeros((3, len(numbers)), object)
    for place, test in enumerate(evidence):
        there = ~np.isin(numbers, group[~test.present]) | (numbers == STRUCTURE)
        present[there] += 1 << place
        against_all[np.isin(numbers, group[test.apart_from_all])] += 1 << place
    against_all[numbers == STRUCTURE] = 0
    for place, zone in enumerate(zones):
        in_zones[np.isin(numbers, group[zone])] += 1 << place
    # The structure is in every zone, and a net that no test has reached may be in any.
    in_zones[(in_zones == 0) | (numbers == STRUCTURE)] = -1
    return dict(zip(numbers.tolist(), map(_Tests, present, against_all, in_zones), strict=True))


def _read_between(group: np.ndarray, evidence: Sequence[Evidence]) -> dict[int, set[int]]:
    others = defaultdict(set)
    for test in evidence:
        pairs = group[test.pairs].T.tolist()
        if STRUCTURE in group:
            pairs += [
                [number, STRUCTURE] for number in np.unique(group[test.off_structure]).tolist()
            ]
        for one, other in pairs:
            if one != other:
                others[one].add(other)
                others[other].add(one)
    return others
