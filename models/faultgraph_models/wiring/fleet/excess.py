"""Groups with more faults than their size explains: the strongest, then the next without those."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtrc, ndtr, xlogy

from faultgraph_models.wiring.fleet.conditions import conditions, most_raised
from faultgraph_models.wiring.fleet.groups import Groups, all_groups, naming, plug_pairs
from faultgraph_models.wiring.fleet.line import Line
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring.fleet import FEWEST_AIRFRAMES

# The most that may be expected to be chance, as a share of the patterns that are listed.
FALSE_DISCOVERIES = 0.1


@dataclass(frozen=True, eq=False)
class Excess:
    pattern: str
    scope: f.PatternScope
    label: str | None
    # The faults that chance would put there, on each airframe.
    expected: np.ndarray
    # The group's share of what could be seen, on each.
    share: np.ndarray
    chance: float


class _Count:
    """The faults in groups of one sort, given how many each airframe has in all."""

    def __init__(self, line: Line, groups: Groups, share: np.ndarray | None = None) -> None:
        self.groups, (self.faults, named) = groups, naming(line, groups)
        at = line.faults["airframe"].to_numpy()[self.faults], np.arange(len(self.faults))
        self.on = sparse.csr_array((np.ones(len(self.faults)), at), (line.size, len(self.faults)))
        # A fault that may lie at either end counts at both, so it has two chances of doing so.
        self.chances, hits = named.sum(axis=1), named @ groups.holds.T
        if groups.pattern in f.OF_WIRES:
            hits = hits.multiply(1 / self.chances.clip(1)[:, None]) > 0.5
        if groups.pattern in (*f.OF_WIRES, f.PLUG_PAIR):
            self.chances = self.chances.clip(max=1)
        hits = sparse.csc_array(hits >= groups.least, dtype=float)
        self.kept = np.flatnonzero(((self.on @ hits) > 0).sum(axis=0) >= f.FEWEST_AIRFRAMES)
        self.hits = hits[:, self.kept]
        self.share = (
            (groups.size @ groups.holds[self.kept].T) / groups.size.sum(axis=1)[:, None].clip(1)
            if share is None
            else share[self.kept]
        )

    def strongest(self, left: np.ndarray) -> Excess | None:
        """Among the faults that are left. Its chance allows for all these groups and periods."""
        left = left[self.faults]
        totals = self.on @ left
        observed = (self.on @ self.hits.multiply(left[:, None])).toarray()
        expected = np.minimum(
            self.share * (self.on @ (left * self.chances))[:, None], totals[:, None]
        )
        # One accident can do much damage in one place, and is no standing cause.
        second_worst = np.sort(observed - expected, axis=0)[-2]
        most = expected + np.minimum(1 + 3 * np.sqrt(expected), second_worst.clip(1))
        counted = np.minimum(observed, np.floor(most + 1e-9))

        start, stop, allowed = periods(len(totals))
        seen, due, hit, tries = (
            sums[stop] - sums[start]
            for sums in map(running, (counted, expected, observed > 0, totals))
        )
        period, group = np.nonzero((hit >= f.FEWEST_AIRFRAMES) & (seen > due + 2 * np.sqrt(due)))
        if not len(group):
            return None
        seen, due, tries = seen[period, group], due[period, group].clip(1e-6), tries[period]
        tail = bdtrc(seen - 1, tries.astype(int), due / tries) / allowed[period]
        groups, best = self.groups, group[tail.argmin()]
        return Excess(
            groups.pattern,
            groups.scope(self.kept[best]),
            None if groups.labels is None else groups.labels[self.kept[best]],
            expected[:, best],
            np.broadcast_to(self.share, expected.shape)[:, best],
            tail.min() * groups.holds.shape[0],
        )


def excesses(line: Line) -> Iterator[Excess]:
    counts = [_Count(line, groups) for groups in all_groups(line) if groups.holds.shape[0]]
    counts.append(_Count(line, *plug_pairs(line)))
    stated = conditions(line)
    # The testers are one sort of group, and the facts another.
    sorts = 1 + bool(stated) + sum(len(count.faults) >= f.FEWEST_AIRFRAMES for count in counts)
    left = np.ones(len(line.faults))
    best = {count: count.strongest(left) for count in counts if len(count.kept)}
    for rank in range(1, len(line.faults)):
        candidates = [*filter(None, best.values()), *_testers(line, left)]
        if raised := most_raised(line, stated, left, FALSE_DISCOVERIES * rank / sorts):
            condition, expected = raised.condition, raised.expected
            candidates.append(
                Excess(f.FACT, condition.scope, condition.label, expected, expected, raised.chance)
            )
        found = min(candidates, key=lambda one: one.chance, default=None)
        # Benjamini and Hochberg's limit, which rises with each pattern that is found.
        if found is None or (chance := found.chance * sorts / rank) > FALSE_DISCOVERIES:
            return
        yield replace(found, chance=chance)
        left[line.belonging(found.scope)] = 0
        for count in best:
            if not set(count.groups.kinds).isdisjoint(found.scope.kinds):
                best[count] = count.strongest(left)


def _testers(line: Line, left: np.ndarray) -> Iterator[Excess]:
    """A tester whose airframes have more set-up faults than the others', by their ranks.

    That must hold both with the faults of stronger patterns and without them.
    """
    faults = line.faults[line.faults["set_up"]]
    weights = None, left[faults.index]
    counts = pd.DataFrame([np.bincount(faults["airframe"], w, line.size) for w in weights]).T
    ranks = counts.rank()
    for tester in line.testers:
        here = (line.airframes["tester"] == tester).to_numpy()
        its, others = here.sum(), (~here).sum()
        if min(its, others) >= f.FEWEST_AIRFRAMES and ranks.std().all():
            spread = ranks.std() * np.sqrt(its * others / line.size)
            chance = ndtr((ranks.mean() * its - ranks[here].sum()) / spread).max()
            scope = f.PatternScope(tuple(faults["kind"].unique()), f.TESTER, (tester,))
            expected = here * max(counts[0][~here].sum(), 1) / others
            yield Excess(f.TESTER, scope, tester, expected, expected, chance * len(line.testers))


# How much likelier, as a logarithm, a beginning or an end must make the counts.
_WORTH_A_CHANGE = 3.5


def periods(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each one's start and stop, and its share of the false alarms. The whole line has half."""
    lengths = {round(size * 0.75**step) for step in range(1, 30)}
    fifths = {round(size * fifth / 5) for fifth in range(1, 5)}
    parts = {(size - n, size) for n in lengths} | {(0, n) for n in lengths}
    parts |= set(combinations(sorted(fifths), 2))
    kept = sorted(p for p in parts if FEWEST_AIRFRAMES <= p[1] - p[0] < size)
    start, stop = np.array([(0, size), *kept]).T
    share = np.append(len(kept) or 1, np.ones(len(kept)))
    return start, stop, share / share.sum()


def running(values: np.ndarray) -> np.ndarray:
    """Sums such that `sums[stop] - sums[start]` is a period's."""
    return np.insert(values.cumsum(axis=0), 0, 0, axis=0)


def likeliest_period(observed: np.ndarray, share: np.ndarray) -> slice:
    """Where the rate was raised. It is the whole line, unless the counts show otherwise."""
    start, stop = np.triu_indices(len(observed) + 1, FEWEST_AIRFRAMES)
    seen, due, hit = (
        running(one)[stop] - running(one)[start] for one in (observed, share, observed > 0)
    )
    rest, rest_due = observed.sum() - seen, share.sum() - due
    changes = (start > 0) * 1 + (stop < len(observed))
    fit = xlogy(seen, seen / due.clip(1e-9)) + xlogy(rest, rest / rest_due.clip(1e-9))
    raised = (seen * rest_due >= rest * due) & (hit >= FEWEST_AIRFRAMES) | (changes == 0)
    best = np.where(raised, fit - _WORTH_A_CHANGE * changes, -np.inf).argmax()
    return slice(start[best], stop[best])
