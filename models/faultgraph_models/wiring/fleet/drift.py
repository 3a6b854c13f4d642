"""Contact resistance that rises from airframe to airframe, in a tester's connector or channel."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr

from faultgraph_models.wiring.fleet.excess import periods
from faultgraph_models.wiring.fleet.resistances import Resistances, median, scatter
from faultgraph_schema.wiring import fleet as f

_FALSE_ALARMS = 0.01
# A rise matters only once it is this many times the scatter.
_LEAST_RISE = 3
# No reading counts for more than this many times the scatter: one poor crimp is no trend.
_CLIP = 3
_LEAST_OHMS = 0.003


def drifts(fit: Resistances) -> list[f.Pattern]:
    """The wires of a drifting channel are then no longer judged: their crimps aren't at fault."""
    line, found = fit.line, []
    pooled = np.fmax(scatter(fit.contacts, None), _LEAST_OHMS)
    drifting = np.zeros(len(line.connectors) + 1, bool)
    for connector, chance, sigma in _rising(fit.contacts, pooled):
        name, drifting[connector] = line.connector_names[connector], True
        action = f"Clean or replace the contacts of {name}, before its readings fail."
        scope = f.PatternScope((), f.EQUIPMENT, (name,))
        found.append(_pattern(fit, fit.contacts[:, connector], sigma, chance, name, action, scope))

    above = np.where(fit.insulation, np.nan, fit.ohms - fit.expected)
    through = np.asarray(drifting[line.connector].any(axis=0))
    rising = list(_rising(above, fit.sigma * fit.usual))
    ends = pd.Series([end[wire] for wire, *_ in rising for end in (fit.node, fit.other)])
    wires_at = ends[ends >= 0].value_counts()
    named: set[int] = set()
    for wire, chance, sigma in rising:
        fit.sigma[wire] = np.nan
        both = wires_at.reindex([fit.node[wire], fit.other[wire]]).dropna()
        # Where several wires rise, the channel is the one that they share.
        pins = both.index[both == both.max()]
        if named.isdisjoint(pins) and not through[both.index].any():
            named.update(pins)
            nodes = tuple(line.pins.index[pins])
            where = line.pin_words(nodes)
            action = f"Clean or replace the tester's contact on {where}, before its readings fail."
            scope = f.PatternScope((), f.PIN, nodes)
            found.append(_pattern(fit, above[:, wire], sigma, chance, where, action, scope))
    return found


def _ramps(start: np.ndarray, stop: np.ndarray, size: int) -> np.ndarray:
    """For each period, a rise from nothing to 1, and nothing again after it."""
    at, start, stop = np.arange(size), start[:, None], stop[:, None]
    return (at - start + 1).clip(0) / (stop - start) * (at < stop)


def _rising(ohms: np.ndarray, least_sigma: np.ndarray) -> Iterator[tuple[int, float, float]]:
    """The columns that rise, each with its chance and its scatter."""
    start, stop, allowed = periods(len(ohms))
    ramps = _ramps(start, stop, len(ohms))
    ramps -= ramps.mean(axis=1, keepdims=True)
    sigma = np.fmax(scatter(ohms), least_sigma)
    scores = np.nan_to_num((ohms - median(ohms)) / sigma).clip(-_CLIP, _CLIP)
    lengths = np.linalg.norm(ramps, axis=1, keepdims=True).clip(1e-9)
    sums = ramps @ scores / lengths
    tails = np.where(sums / lengths >= _LEAST_RISE, ndtr(-sums) / allowed[:, None], 1)
    chances = tails.min(axis=0) * ohms.shape[1] * 2
    for column in np.flatnonzero(chances < _FALSE_ALARMS).tolist():
        yield column, chances[column], sigma[column]


def _pattern(
    fit: Resistances,
    ohms: np.ndarray,
    sigma: float,
    chance: float,
    where: str,
    action: str,
    scope: f.PatternScope,
) -> f.Pattern:
    names, read = fit.line.names, np.isfinite(ohms)
    steps = np.unique(np.linspace(0, len(names), 100).round().astype(int))
    start, stop = (steps[ends] for ends in np.triu_indices(len(steps), 2))
    ramps = _ramps(start, stop, len(names))[:, read]
    centred = ramps - ramps.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=1).clip(1e-9)
    sums = centred @ ohms[read] / lengths
    # That it has ended must be plain.
    best = (sums - 2 * sigma * (stop < len(names))).argmax()
    rise, doubt = sums[best] / lengths[best], 2 / lengths[best]
    ohms = ohms - (ohms[read] - rise * ramps[best]).mean()
    row = {
        "kind": f.DRIFT,
        "where": where,
        "cause": "contact resistance",
        "observed": rise,
        "expected": sigma,
        "ratio": rise / sigma,
        "ratio_low": rise / sigma - doubt,
        "ratio_high": rise / sigma + doubt,
        "chance": chance,
        "since": names[start[best]],
        "serials": ", ".join(names[(ohms > 2 * sigma) & (np.arange(len(names)) >= start[best])]),
        "action": action,
        "until": names[stop[best] - 1] if stop[best] < len(names) else None,
    }
    series = {"observed": ohms, "expected": 0.0, "low": -2 * sigma, "high": 2 * sigma}
    return f.Pattern(row, scope, [], pd.DataFrame(series))
