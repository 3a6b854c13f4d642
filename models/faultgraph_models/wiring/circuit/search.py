"""Search for the set of faults that costs least, and for what comes close to it."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from itertools import chain

from faultgraph_models.wiring.circuit import damage, miswires, parts, swaps, wide
from faultgraph_models.wiring.circuit.clues import MANY, PUZZLING, VERY_MANY, Clues
from faultgraph_models.wiring.circuit.groups import RunGroups
from faultgraph_models.wiring.circuit.hypothesis import Hypothesis
from faultgraph_models.wiring.circuit.likelihood import Likelihood
from faultgraph_schema.wiring.classes import REAL_FAULTS

Source = Callable[[Clues], Iterable[Hypothesis]]

# A fault is beyond doubt where it explains many checks, and saves this much on each. The widest
# have no narrow rivals to wait for.
_SURE_EACH, _WIDEST_EACH = 3.5, 0.5

_WIDEST: list[Source] = [
    wide.widest_faults,
    swaps.swapped_connectors,
    damage.shorted_to_many,
    parts.open_links,
    lambda clues: damage.breaks(clues, MANY),
]
_WIDE: list[Source] = [
    wide.wide_faults,
    swaps.swapped_leads,
    miswires.whole_plugs,
]
_NARROW: list[Source] = [
    miswires.few_pins,
    miswires.as_scanned,
    damage.breaks,
    parts.open_links,
    damage.leaks,
    damage.shorts,
]

# A story that costs this much more than the best has no chance worth counting.
_HOPELESS = 7.0
# About the least that one more fault costs.
_SMALL_FAULT = 4.0
_ROUNDS = 3
_NOISE = 1e-3


@dataclass(frozen=True, slots=True)
class Rival:
    """Another story for some of the readings, and how much more it costs."""

    removed: frozenset[Hypothesis]
    added: frozenset[Hypothesis]
    extra: float


def search(likelihood: Likelihood) -> dict[Hypothesis, list[Rival]]:
    """Leave the best faults in the likelihood's state, and return each with its rivals."""
    searching = _Search(likelihood)
    # Most failures have a few wide causes. With those settled, few candidates are needed.
    widest = searching.propose(_WIDEST)
    plug = likelihood.run.aircraft.plug_of
    for fault in sorted(widest, key=lambda fault: -len(fault.near)):
        # What a few plugs could account for waits until their faults are candidates too.
        if (
            len(fault.near) >= MANY
            if not fault.loose
            else len({plug[pin] for pin in fault.pins}) > 3
        ):
            searching.fill([fault], _WIDEST_EACH)
    broad = widest + searching.propose(_WIDE)
    searching.fill([fault for fault in broad if len(fault.near) >= MANY], _SURE_EACH)
    untried = list(searching.pool.values())
    for _ in range(_ROUNDS):
        if not (untried := untried + searching.propose(_WIDE + _NARROW)):
            break
        searching.fill(untried)
        searching.improve(untried)
        untried = []
    likelihood.settle(likelihood.checks.failed)
    return {fault: list(searching.rivals[fault].values()) for fault in likelihood.state.faults}


class _Search:
    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.chosen = likelihood, likelihood.state.faults
        self.groups = RunGroups(likelihood.run, likelihood.checks)
        self.pool: dict[Hashable, Hypothesis] = {}
        self.rivals: dict[Hypothesis, dict[Hashable, Rival]] = defaultdict(dict)
        self._at: dict[int, list[Hypothesis]] = defaultdict(list)

    def propose(self, sources: list[Source]) -> list[Hypothesis]:
        """Add to the pool what the puzzling checks now suggest, and return what is new."""
        clues, new = Clues(self.likelihood, self.groups), []
        for fault in chain.from_iterable(source(clues) for source in sources):
            if self.pool.setdefault(fault.key(), fault) is fault:
                self.likelihood.prepare(fault)
                new.append(fault)
                for check in fault.near:
                    self._at[check].append(fault)
        return new

    def fill(
        self, candidates: Iterable[Hypothesis], each: float = 0
    ) -> tuple[list[Hypothesis], float]:
        """Add the best while one saves anything. Return them, and the change in cost.

        A fault seldom saves more once others are in, so its last saving serves as its rank.
        """
        likelihood, cost, taken = self.likelihood, self.likelihood.cost, self.likelihood.state.taken

        def at_stake(fault: Hypothesis) -> float:
            return sum(map(cost.__getitem__, fault.near))

        free = (fault for fault in candidates if taken.keys().isdisjoint(fault.slots))
        # Each starts with the most that it could save. It is tried again if its stake changes.
        heap = [(f.prior + f.against - at_stake(f), n, -1.0, f) for n, f in enumerate(free)]
        heapq.heapify(heap)
        added: list[Hypothesis] = []
        change = 0.0
        while heap and heap[0][0] < 0:
            rank, number, stake_then, fault = heapq.heappop(heap)
            saving, stake = -rank, at_stake(fault)
            if stake <= fault.prior + fault.against or not taken.keys().isdisjoint(fault.slots):
                continue
            if stake != stake_then:
                saving = -likelihood.change(fault) - fault.prior
            if heap and saving < -heap[0][0] - _NOISE:
                heapq.heappush(heap, (-saving, number, at_stake(fault), fault))
            elif saving > _NOISE + (each and each * sum(cost[c] > PUZZLING for c in fault.near)):
                change += likelihood.toggle(fault)
                added.append(fault)
        return added, change

    def improve(self, faults: list[Hypothesis]) -> None:
        """Try each chosen fault out, and each other one in, until no exchange costs less."""
        # What was chosen earlier may now have rivals among these.
        blamed = self.likelihood.blamed
        rivalled = (one for fault in faults for check in fault.near if (one := blamed[check]))
        waiting = deque(dict.fromkeys([*faults, *rivalled]))
        queued = set(waiting)
        exchanges = len(faults)
        while waiting:
            fault = waiting.popleft()
            queued.remove(fault)
            changed = self._try(fault, keep=exchanges > 0)
            exchanges -= bool(changed)
            checks = sorted({check for one in changed for check in one.near})
            for again in chain.from_iterable(self._at[check] for check in checks):
                if again not in queued:
                    queued.add(again)
                    waiting.append(again)

    def _try(self, fault: Hypothesis, keep: bool) -> frozenset[Hypothesis]:
        """Return the faults that came or went, if the exchange costs less and may be kept."""
        if fault not in self.chosen:
            out = self._displaced_by(fault)
            return self._exchange(out, [fault], lambda _: True, keep) if out else frozenset()
        if self._stands_alone(fault):
            return frozenset()
        explained = set(self.likelihood.explained[fault])

        def is_smaller_and_real(other: Hypothesis) -> bool:
            return other.diagnosis in REAL_FAULTS and not explained.issubset(other.near)

        changed = self._exchange([fault], [], lambda other: other is not fault, keep)
        # Its near twins would win every time, and the story of plain damage would go untold.
        if not changed and 1 < len(explained) <= 2 * MANY:
            return self._exchange([fault], [], is_smaller_and_real, keep)
        return changed

    def _exchange(
        self,
        out: list[Hypothesis],
        into: list[Hypothesis],
        may_refill: Callable[[Hypothesis], bool],
        keep: bool,
    ) -> frozenset[Hypothesis]:
        likelihood = self.likelihood
        freed = sorted({check for one in out for check in likelihood.explained[one]})
        likelihood.journal.clear()
        extra = sum(map(likelihood.toggle, [*out, *into]))

        puzzling = [check for check in freed if likelihood.cost[check] > PUZZLING]
        near = dict.fromkeys([*out, *(one for check in puzzling for one in self._at[check])])
        widest = max(VERY_MANY, 4 * len(freed))
        candidates = (one for one in near if one in out or len(one.near) <= widest)
        refilled, change = self.fill(filter(may_refill, candidates))
        extra += change

        removed = frozenset(out) - frozenset(refilled)
        added = frozenset([*into, *refilled]) - frozenset(out)
        if keep and extra < -_NOISE:
            for one in removed:
                self.rivals.pop(one, None)
            return removed | added
        # To leave a lone failure unexplained tells no other story than a break there does.
        tells_nothing = (
            not added and len(freed) < 3 and any(likelihood.blamed[c] is None for c in freed)
        )
        likelihood.undo()
        if extra < _HOPELESS and not tells_nothing:
            for one in removed:
                self.rivals[one][removed, added] = Rival(removed, added, max(extra, 0))
        return frozenset()

    def _stands_alone(self, fault: Hypothesis) -> bool:
        """Whether it is plain that no others together could take this chosen fault's place."""
        explained = len(self.likelihood.explained[fault])
        unopposed = len(fault.near) == explained == 1 and len(self._at[fault.near[0]]) == 1
        return unopposed or explained > VERY_MANY

    def _displaced_by(self, fault: Hypothesis) -> list[Hypothesis]:
        """The chosen faults that it excludes or mostly covers. None if it can't pay for them."""
        likelihood, taken = self.likelihood, self.likelihood.state.taken
        explained = likelihood.explained
        covered = Counter(likelihood.blamed[check] for check in fault.near)
        out = dict.fromkeys(taken[slot] for slot in fault.slots if slot in taken)
        if any(len(explained[one]) > max(MANY, 2 * covered[one]) for one in out):
            return []
        out |= {
            one: None for one, count in covered.items() if one and 2 * count > len(explained[one])
        }
        if not out:
            return []
        # The passes that speak against the others are at stake too.
        saved = sum(one.prior + one.against for one in out)
        saved += sum(likelihood.cost[c] for c in {c for one in (fault, *out) for c in one.near})
        # What it leaves of the faults that it excludes needs another explanation.
        near = set(fault.near)
        left = any(not explained[taken[slot]] <= near for slot in fault.slots if slot in taken)
        return (
            list(out)
            if fault.prior + fault.against + _SMALL_FAULT * left - saved < _HOPELESS
            else []
        )
