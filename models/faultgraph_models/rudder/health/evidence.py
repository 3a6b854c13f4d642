"""What the model of healthy behaviour has to say about one run, in words and relations."""

from typing import Any

import numpy as np

from faultgraph_models.rudder.health.model import RANGE, Health, Measured
from faultgraph_schema.wording import some

_MOST_BROKEN = 20


def causes(health: Health, measured: Measured, rows: np.ndarray) -> list[str]:
    """What kept the run from being judged in full."""
    layout, outages = health.layout, measured.outages
    frozen = outages.frozen[rows]

    def extent(marked: np.ndarray) -> str:
        return f"in {marked.sum():,} of {len(rows):,} moments, from moment {marked.argmax() + 1}."

    found = [f"The logger is frozen: every sensor repeats {extent(frozen)}"] if frozen.any() else []
    blank = np.hstack([outages.blank[rows], outages.blank_conditions[rows]])
    stuck = outages.stuck[rows] & ~frozen[:, None]
    for word, columns, marks in (
        ("blank", [*layout.parameters, *layout.conditions], blank),
        ("stuck at one value", layout.parameters, stuck),
        ("far quieter than when alive", layout.parameters, outages.quiet[rows]),
        ("beyond what training saw", layout.conditions, measured.new_conditions[rows]),
    ):
        if names := [columns[number] for number in np.flatnonzero(marks.any(axis=0))]:
            verb = "is" if len(names) == 1 else "are"
            found.append(f"{some(names)} {verb} {word} {extent(marks.max(axis=1))}")
    found += health.programme.missing(measured.covered[measured.run[rows[0]]], layout.conditions)
    for subsystem in health.unchecked_subsystems:
        useful = health.useful[layout.columns[subsystem]]
        names = [n for n, ok in zip(layout.subsystems[subsystem], useful, strict=True) if not ok]
        found.append(
            f"The healthy runs differ so much in {some(names)} that a fault in {subsystem} "
            "would go unnoticed."
        )
    return found


def broken_relations(
    health: Health, offsets: np.ndarray, counts: np.ndarray
) -> list[dict[str, Any]]:
    """Those that lay past their limit, on average, in the moments that count against a run."""
    if not counts.any():
        return []
    related, mean = health.related, offsets[counts].mean(axis=0)
    strains = related.sizes(mean, counts.sum()) / RANGE
    residuals, usual = offsets @ related.axes, mean @ related.axes
    found = []
    for number in np.argsort(-np.abs(strains))[: min((np.abs(strains) > 1).sum(), _MOST_BROKEN)]:
        its = counts & (residuals[:, number] / usual[number] > 0.5)
        found.append(
            {
                "parameter": health.layout.parameters[number],
                "strain": round(abs(float(strains[number])), 2),
                "share": round(float(its.mean()), 4),
                "onset": int(its.argmax()) + 1,
                "residual": float(usual[number] * health.scaler.scale[number]),
            }
        )
    return found
