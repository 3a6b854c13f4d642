"""From the groups that have too many faults to patterns: one for each cause, in words."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import gammaincinv, pdtrik

from faultgraph_models.wiring.fleet.excess import Excess, excesses, likeliest_period
from faultgraph_models.wiring.fleet.line import CONTACT, Line
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring.classes import PLAIN_NAMES

_ACTIONS = {
    f.PLUG_TYPE: "Check the batch of {} plugs, and the tool that crimps their contacts.",
    f.WIRE_TYPE: "Check the batch of {} wire, and the tools that strip and crimp it.",
    f.BUNDLE: "Follow bundle {}, and look for a sharp edge, a tight clamp or a hot surface.",
    f.ZONE: "Look for a sharp edge, a tight clamp or other work near {}.",
    f.PINS: "Check the drawing and the form board at {}.",
    f.PLUG_PAIR: "Key or label the tester's leads for {}.",
    f.TESTER_CONNECTOR: "Inspect the contacts of {}, and replace it if they are worn.",
    f.LEAD: "Test the tester's lead on {} by itself. If it is sound, check the form board there.",
    f.TESTER: "Service {}, and look at how it is hooked up.",
    f.FACT: "Look at what else is different where a log says '{}'. It may not be the cause itself.",
}


def find_patterns(line: Line) -> list[f.Pattern]:
    """The strongest first."""
    merged: list[Excess] = []
    for found in (_blamed(line, one) for one in excesses(line)):
        for at, earlier in enumerate(merged):
            if one := _as_one(line, earlier, found):
                merged[at] = one
                break
        else:
            merged.append(found)
    taken = np.zeros(len(line.faults), bool)
    return [_pattern(line, excess, taken) for excess in merged]


def _blamed(line: Line, found: Excess) -> Excess:
    """Opens at one pin are the tester's, unless people found the wire bad or all testers agree.

    The pins that its faults nearly all name are alike suspect, as both ends of a wire are.
    """
    if found.pattern not in (f.PINS, f.LEAD) or found.scope.of != f.PIN:
        return found
    faults = line.faults.iloc[line.belonging(found.scope)]
    named = _named(line, faults.index, f.PIN)
    members = {*found.scope.members, *named.index[named > 0.7 * len(faults)]}
    confirmed = faults.loc[faults["confirmed"], "kind"]
    in_aircraft = (confirmed == kinds.WIRE_DAMAGE).sum() > (confirmed == CONTACT).sum()
    testers = _named(line, faults.index, f.TESTER)
    in_aircraft |= (testers >= f.FEWEST_AIRFRAMES).sum() > 1
    scope = replace(found.scope, members=tuple(sorted(members)))
    return replace(found, pattern=f.PINS if in_aircraft else found.pattern, scope=scope)


def _as_one(line: Line, first: Excess, second: Excess) -> Excess | None:
    """Two that overlap have one cause, and so have worn channels of one lead or connector."""

    def shared(of: str) -> list[str]:
        return sorted(set(_all_at(line, first, of)) & set(_all_at(line, second, of)))

    if f.FACT in (first.pattern, second.pattern):
        return None
    both = tuple(dict.fromkeys(first.scope.kinds + second.scope.kinds))
    scope = replace(first.scope, kinds=both)
    pattern, worn = first.pattern, {first.pattern, second.pattern} <= {f.LEAD, f.TESTER_CONNECTOR}
    if (first.pattern, scope.of) == (second.pattern, second.scope.of) and (
        len(set(scope.members) & set(second.scope.members)) >= scope.least
        or (scope.of == f.PIN and first.pattern not in f.OF_WIRES and shared(f.PLUG))
    ):
        scope = replace(scope, members=tuple(sorted({*scope.members, *second.scope.members})))
    elif worn and (connectors := shared(f.EQUIPMENT)):
        pattern, scope = f.TESTER_CONNECTOR, f.PatternScope(both, f.EQUIPMENT, tuple(connectors))
    else:
        return None
    return replace(first, pattern=pattern, scope=scope, expected=first.expected + second.expected)


def _named(line: Line, faults: pd.Index | np.ndarray, of: str) -> pd.Series:
    """How many of these faults name each place."""
    places = line.places[(line.places["of"] == of) & line.places["fault"].isin(faults)]
    return places["name"].value_counts()


def _all_at(line: Line, found: Excess, of: str) -> pd.Index:
    """The places that nearly all its faults name."""
    faults = line.belonging(found.scope)
    named = _named(line, faults, of)
    return named.index[named > 0.7 * len(faults)]


def _where(line: Line, found: Excess, faults: pd.DataFrame) -> str:
    scope = found.scope
    if found.label:
        return found.label
    if found.pattern == f.ZONE:
        return ", ".join(sorted(set(_named(line, faults.index, f.PLUG).index) & set(scope.members)))
    if scope.of != f.PIN:
        return (" and " if found.pattern == f.PLUG_PAIR else " or ").join(sorted(scope.members))
    # Of two ends, a plug that all its faults name is the one to look at.
    plugs = line.pins.loc[list(scope.members), "plug"]
    likely = plugs.index[plugs.isin(_all_at(line, found, f.PLUG))]
    where = line.pin_words(likely if len(likely) else scope.members)
    connectors = _all_at(line, found, f.EQUIPMENT) if found.pattern == f.LEAD else []
    return f"{where} ({' or '.join(sorted(connectors))})" if len(connectors) else where


def _pattern(line: Line, found: Excess, taken: np.ndarray) -> f.Pattern:
    """A fault belongs to the strongest pattern that would have it."""
    its = line.belonging(found.scope)
    faults = line.faults.iloc[its[~taken[its]] if not taken[its].all() else its]
    taken[its] = True
    observed = np.bincount(faults["airframe"], minlength=line.size)
    period = likeliest_period(observed, found.share)
    faults = faults[faults["airframe"].between(period.start, period.stop - 1)]
    count, expected = len(faults), max(found.expected[period].sum(), 1e-6)
    where = _where(line, found, faults)
    row = {
        "kind": found.pattern,
        "where": where,
        "cause": PLAIN_NAMES[faults["diagnosis"].mode()[0]],
        "observed": count,
        "expected": expected,
        "ratio": count / expected,
        "ratio_low": gammaincinv(count, 0.025) / expected,
        "ratio_high": gammaincinv(count + 1, 0.975) / expected,
        "chance": found.chance,
        "since": line.names[period.start],
        "serials": ", ".join(line.names[np.unique(faults["airframe"])]),
        "action": _ACTIONS[found.pattern].format(where),
        "until": line.names[period.stop - 1] if period.stop < line.size else None,
    }
    low, high = (np.ceil(pdtrik(level, found.expected.clip(1e-6))) for level in (0.025, 0.975))
    series = {"observed": observed, "expected": found.expected, "low": low, "high": high}
    return f.Pattern(row, found.scope, faults["key"].tolist(), pd.DataFrame(series, dtype=float))
