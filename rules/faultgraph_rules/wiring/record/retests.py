"""What a later test says about a reading that is in doubt, though it may measure in another way."""

from collections import defaultdict
from collections.abc import Iterable

from faultgraph_rules.wiring.design.nets import NO_NET
from faultgraph_rules.wiring.record.events import LoggedTest, Pins, ends
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import CONTINUITY, FAIL, INSULATION, ISOLATION, PASS, UNDECIDED


def _worst(results: Iterable[str | None]) -> str | None:
    given = set(results)
    return next((result for result in (FAIL, None, UNDECIDED, PASS) if result in given), None)


class Retest:
    """A test's readings, less those that a set-up fault hid."""

    def __init__(self, test: LoggedTest, pins: Pins, hidden: frozenset[str]) -> None:
        self.test, self.hidden, self._pins = test, hidden, pins
        # Until a test with failures is diagnosed, a set-up fault may lie behind any of its pins.
        undiagnosed = test.findings is None and test.failed
        self.counts = not (test.replaced_by or undiagnosed or test.failed_unseen)
        self._continuity: dict[str, dict[str, str]] = defaultdict(dict)
        self._apart: dict[frozenset[int | str], set[str]] = defaultdict(set)
        for reading, result in test.results.items():
            node, other, kind = reading
            if node in hidden or other in hidden:
                continue
            if kind == CONTINUITY:
                self._continuity[node][other] = self._continuity[other][node] = result
            else:
                self._apart[self._nets(reading)].add(result)

    def answer(self, reading: Reading, origin: "Retest", *, misplaced: bool = False) -> str | None:
        """PASS, FAIL, UNDECIDED or None. A `misplaced` wire or lead joined the reading's ends."""
        if not self.counts or not self.hidden.isdisjoint(ends(reading)):
            return None
        if result := self.test.results.get(reading):
            return result
        redesigned = self.test.revision != origin.test.revision
        if redesigned and any(node not in self._pins.net_of for node in ends(reading)):
            return PASS
        if reading[2] == CONTINUITY:
            return self._continuity_of(reading, redesigned)
        nets = self._nets(reading)
        if (result := _worst(self._apart.get(nets, ()))) or len(nets) == 1:
            return result
        return self._isolation_of(reading, origin, misplaced)

    def _continuity_of(self, reading: Reading, redesigned: bool) -> str | None:
        at_ends = [self._continuity.get(node, {}) for node in ends(reading)]
        if len(at_ends) == 1 or redesigned:
            return _worst(_worst(here.values()) for here in at_ends)
        # Both ends as whole pins, or both against one third pin of their net.
        shared = at_ends[0].keys() & at_ends[1].keys()
        return _worst(here[third] for here in at_ends for third in shared)

    def _isolation_of(self, reading: Reading, origin: "Retest", misplaced: bool) -> str | None:
        # A net's insulation speaks for each pair, unless it passed beside the short: then it is
        # taken against ground alone.
        insulation = [self._insulation_of(node) for node in ends(reading)]
        if any(insulation) and PASS not in map(origin._insulation_of, ends(reading)):
            return _worst(filter(None, insulation))
        # A scan lists a pair only when it fails, so no log will ever show this one passing.
        scanned = not len(origin.test.passed.get(ISOLATION, ()))
        if scanned and (misplaced or (origin.test.failures_only and self.test.failures_only)):
            return _worst(r for n in ends(reading) for r in self._continuity.get(n, {}).values())
        return None

    def _insulation_of(self, node: str) -> str | None:
        return _worst(self._apart.get(self._nets((node, "", INSULATION)), ()))

    def _nets(self, reading: Reading) -> frozenset[int | str]:
        """One net, for a reading against all; two, for one between nets."""
        numbers = ((self._pins.net_of.get(node, NO_NET), node) for node in ends(reading))
        return frozenset(node if net == NO_NET else net for net, node in numbers)
