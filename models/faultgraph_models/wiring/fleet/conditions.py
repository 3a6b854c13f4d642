"""What the logs state, such as a shift or the humidity, tried as a cause of more faults."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy.special import ndtr

from faultgraph_models.wiring.fleet.line import Line
from faultgraph_schema.wiring import fleet as f

# A number with more values than this, or with a unit, is an amount and no name.
_MOST_NAMED_BY_NUMBER = 6
_SHUFFLES = 200_000


@dataclass(frozen=True, eq=False)
class Condition:
    """One value or range of one fact."""

    label: str
    scope: f.PatternScope
    # By airframe: whether it was tested so, and whether its logs state this fact at all.
    holds: np.ndarray
    known: np.ndarray


@dataclass(frozen=True, eq=False)
class Raised:
    """A condition whose airframes have more faults of the kinds in its scope."""

    condition: Condition
    expected: np.ndarray
    # It allows for all the conditions and kinds that were tried.
    chance: float


def conditions(line: Line) -> list[Condition]:
    """Those with enough airframes on either side. Of two that part the line alike, the first."""
    distinct: dict[tuple[bytes, bytes], Condition] = {}
    for name, stated in line.facts.groupby(line.facts["name"].str.casefold(), sort=False):
        known = np.isin(np.arange(line.size), stated["airframe"])
        for label, scope in _values(str(name), stated):
            holds = line.stating(scope)
            if f.FEWEST_AIRFRAMES <= holds.sum() <= known.sum() - f.FEWEST_AIRFRAMES:
                condition = Condition(label, scope, holds, known)
                distinct.setdefault((holds.tobytes(), known.tobytes()), condition)
    return list(distinct.values())


def _values(name: str, stated: pd.DataFrame) -> Iterator[tuple[str, f.PatternScope]]:
    """Each text that is repeated or, of an amount, its upper and lower half and quarter."""
    scope, shown = f.PatternScope((), f.FACT, (name,)), stated["name"].iloc[0]
    numbers, units = stated["number"].dropna(), stated["unit"].dropna().str.casefold().unique()
    # A work order's number rises with the serials, and says no more than they do.
    is_counter = not len(units) and numbers.is_monotonic_increasing
    is_amount = len(units) == 1 or (not len(units) and numbers.nunique() > _MOST_NAMED_BY_NUMBER)
    if is_amount and not is_counter:
        unit = "".join(f" {unit}" for unit in stated["unit"].dropna().iloc[:1])
        for low in numbers.quantile([0.5, 0.75], interpolation="higher"):
            yield f"{shown}: {low:g}{unit} or more", replace(scope, at_least=low)
        for high in numbers.quantile([0.5, 0.25], interpolation="lower"):
            yield f"{shown}: {high:g}{unit} or less", replace(scope, at_most=high)
        stated = stated[stated["number"].isna()]
    for text, same in stated.groupby(stated["text"].str.casefold())["text"]:
        if len(same) >= f.FEWEST_AIRFRAMES:
            yield f"{shown}: {same.iloc[0]}", replace(scope, text=str(text))


def most_raised(
    line: Line, tried: list[Condition], left: np.ndarray, limit: float
) -> Raised | None:
    """The strongest, by its airframes' ranks, if its chance is under the limit.

    As for a tester, it must hold both with the faults of stronger patterns and without them.
    """
    candidates = []
    for faults, is_set_up in _causes(line) if tried else ():
        weights = None, left[faults.index]
        counts = [np.bincount(faults["airframe"], weight, line.size) for weight in weights]
        for condition in tried:
            # Set-up faults by tester are a pattern of their own.
            if not (is_set_up and _is_a_tester(line, condition)):
                chance = max(_rough_chance(count, condition) for count in counts)
                candidates.append((chance, condition, faults, counts))
    best = None
    for rough, condition, faults, counts in sorted(candidates, key=lambda candidate: candidate[0]):
        if rough * len(candidates) > limit:
            break
        shuffled = max(_shuffled_chance(count, condition) for count in counts)
        if (chance := max(rough, shuffled) * len(candidates)) < limit:
            others = condition.known & ~condition.holds
            expected = condition.holds * max(counts[0][others].sum(), 1) / others.sum()
            scope = replace(condition.scope, kinds=tuple(faults["kind"].unique()))
            best, limit = Raised(replace(condition, scope=scope), expected, chance), chance
            if shuffled < 2 / _SHUFFLES:
                break  # no other can be shown to be stronger
    return best


def _causes(line: Line) -> Iterator[tuple[pd.DataFrame, bool]]:
    """The set-up's faults together, the aircraft's together, and each kind of the aircraft's."""
    set_up, real = line.faults[line.faults["set_up"]], line.faults[~line.faults["set_up"]]
    kinds = [faults for _, faults in real.groupby("kind")] if real["kind"].nunique() > 1 else []
    for faults in (set_up, *kinds, real):
        if faults["airframe"].nunique() >= f.FEWEST_AIRFRAMES:
            yield faults, faults is set_up


def _is_a_tester(line: Line, condition: Condition) -> bool:
    testers = line.airframes["tester"].to_numpy(dtype=object, na_value=None)
    return any(np.array_equal(testers == tester, condition.holds) for tester in line.testers)


def _ranks(counts: np.ndarray, condition: Condition) -> tuple[np.ndarray, np.ndarray, float]:
    """Each rank that occurs, how many airframes have it, and the sum of the condition's."""
    _, which, tied = np.unique(counts[condition.known], return_inverse=True, return_counts=True)
    ranks = tied.cumsum() - (tied - 1) / 2
    return ranks, tied, float(ranks[which[condition.holds[condition.known]]].sum())


def _rough_chance(counts: np.ndarray, condition: Condition) -> float:
    """By the normal curve. It is too small where most airframes have no such fault."""
    ranks, tied, total = _ranks(counts, condition)
    size, its = tied.sum(), condition.holds.sum()
    if len(ranks) == 1 or (counts[condition.holds] > 0).sum() < f.FEWEST_AIRFRAMES:
        return 1.0
    mean = (size + 1) / 2
    variance = (tied * (ranks - mean) ** 2).sum() / (size - 1) * its * (size - its) / size
    return float(ndtr((mean * its - total) / np.sqrt(variance)))


def _shuffled_chance(counts: np.ndarray, condition: Condition) -> float:
    """How often as many airframes, drawn at random, rank as high."""
    ranks, tied, total = _ranks(counts, condition)
    sums = _shuffled(tuple(tied.tolist()), int(condition.holds.sum())) @ ranks
    return float(((sums >= total).sum() + 1) / (_SHUFFLES + 1))


@lru_cache(maxsize=2)
def _shuffled(tied: tuple[int, ...], drawn: int) -> np.ndarray:
    return np.random.default_rng(0).multivariate_hypergeometric(tied, drawn, _SHUFFLES)
