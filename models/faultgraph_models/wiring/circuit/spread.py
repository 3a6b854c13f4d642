"""Which of a group's readings one cause could account for, judged by their values."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.wiring.circuit.groups import Group, RunGroups
from faultgraph_schema.wiring.findings import Level, Symptom

# In robust standard deviations: how far beyond the others a failure is a finding of its own, and
# how much worse than elsewhere a pass counts as struck.
_BEYOND, _SHIFTED = 3.5, 2.0
# No spread is taken to be narrower than this, in decades.
_NARROWEST = {Symptom.HIGH: 0.08, Symptom.LEAKS: 0.18}
# With no passing values to show a shift, this share of the whole test must fail.
_SHARE_WITHOUT_PASSES = 0.1


@dataclass(frozen=True, eq=False)
class Spread:
    """Four lists of the group's checks."""

    # Those that fail with the symptom, and those that do but are far worse than the rest.
    failed: np.ndarray
    beyond: np.ndarray
    # Those that pass as usual, and those that pass but show the symptom.
    passed: np.ndarray
    shifted: np.ndarray
    least_share: float = 0.0


def spread_of(groups: RunGroups, group: Group, symptom: Symptom) -> Spread:
    of_sort = groups.is_continuity != (symptom == Symptom.LEAKS)
    checks, ends = (of[of_sort[group.checks]] for of in (group.checks, group.ends))
    failed, passed = groups.showing[symptom][checks], ~groups.failed[checks]
    if symptom == Symptom.OPEN:
        return Spread(checks[failed], checks[:0], checks[passed], checks[:0])
    if group.level != Level.BUNDLE:
        failed &= ~groups.joined[checks]

    decades = groups.decades[checks]
    valued, shifted = ~np.isnan(decades), np.zeros_like(passed)
    elsewhere = of_sort & ~groups.failed & ~np.isnan(groups.decades)
    elsewhere[checks] = False
    if group.level != Level.TEST and elsewhere.sum() > 10:
        usual, scatter = _centre_and_scatter(groups.decades[elsewhere], symptom)
        shifted = passed & (decades > usual + _SHIFTED * scatter)
        if symptom == Symptom.HIGH:
            # What the group adds at each end: a wire that begins and ends in it gains twice.
            decades = np.log10((10**decades - 10**usual).clip(1e-3) / ends)

    # In the whole test, a cause shifts every value, and the failures are the tail of them all.
    is_tail = group.level == Level.TEST and 2 * (passed & valued).sum() > passed.sum()
    fitted = valued & (failed | shifted | (passed & is_tail))
    within = valued
    if fitted.any():
        centre, scatter = _centre_and_scatter(decades[fitted], symptom)
        within = decades <= centre + _BEYOND * scatter
    # A bound or a bare verdict may be any value. It is the group's where most of its failures are.
    is_real = group.level not in (Level.TEST, Level.BOX, Level.CONNECTOR)
    has_no_values = np.isnan(groups.decades[of_sort]).all()
    if (is_real or has_no_values) and 2 * (failed & ~valued).sum() > failed.sum():
        within = within | ~valued
    least_share = _SHARE_WITHOUT_PASSES if group.level == Level.TEST and not is_tail else 0.0
    lists = failed & within, failed & ~within, passed & ~shifted, shifted
    return Spread(
        checks[lists[0]], checks[lists[1]], checks[lists[2]], checks[lists[3]], least_share
    )


def _centre_and_scatter(decades: np.ndarray, symptom: Symptom) -> tuple[float, float]:
    """The median and a robust standard deviation, which is widened where the values are few."""
    centre = float(np.median(decades))
    scatter = max(1.48 * float(np.median(abs(decades - centre))), _NARROWEST[symptom])
    return centre, scatter * (1 + 8 / len(decades))
