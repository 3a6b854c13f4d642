"""What the model of healthy behaviour has to say about one run as a whole."""

from typing import Any

import numpy as np

from faultgraph_models.rudder.health.behaviour import Departure
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.health.sensors import Outages
from faultgraph_schema.rudder.verdicts import sustained

_MOST_NAMED, _MOST_BROKEN = 5, 20


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def causes(health: Health, outages: Outages, rows: np.ndarray) -> list[str]:
    """What kept the run from being judged in full."""
    layout, frozen = health.layout, outages.frozen[rows]

    def extent(marked: np.ndarray) -> str:
        return f"in {marked.sum():,} of {len(rows):,} moments, from moment {marked.argmax() + 1}."

    found = [f"The logger is frozen: every sensor repeats {extent(frozen)}"] if frozen.any() else []
    blank = np.hstack([outages.blank[rows], outages.blank_conditions[rows]])
    stuck = outages.stuck[rows] & ~frozen[:, None]
    for word, marks in (("blank", blank), ("stuck at one value", stuck)):
        columns = [*layout.parameters, *layout.conditions]
        if names := [columns[number] for number in np.flatnonzero(marks.any(axis=0))]:
            verb = "is" if len(names) == 1 else "are"
            found.append(f"{_listed(names)} {verb} {word} {extent(marks.max(axis=1))}")
    for subsystem in health.blunt_subsystems:
        useful = health.useful[layout.columns[subsystem]]
        names = [n for n, ok in zip(layout.subsystems[subsystem], useful, strict=True) if not ok]
        found.append(
            f"The healthy runs differ so much in {_listed(names)} that a fault in {subsystem} "
            "would go unnoticed."
        )
    return found


def offsets_of_run(health: Health, offsets: np.ndarray, usable: np.ndarray) -> dict[str, Any]:
    """Each parameter's mean offset in its own unit, for trends. NaN where it has no reading."""
    count = usable.sum(axis=0)
    mean = np.where(usable, offsets, 0).sum(axis=0) / np.where(count, count, np.nan)
    squares = np.where(usable, offsets - mean, 0) ** 2
    error = np.sqrt(squares.sum(axis=0) / np.maximum(count * (count - 1), 1))
    scale = health.scaler.scale
    return {"offsets": (mean * scale).tolist(), "offset_errors": (error * scale).tolist()}


def broken_relations(
    health: Health, departure: Departure, offsets: np.ndarray, rows: np.ndarray, counts: np.ndarray
) -> list[dict[str, Any]]:
    """The relations that were past their limit in the moments that count against the run."""
    strains = departure.related[rows]
    past = (strains > 1) & counts[:, None]
    found: list[dict[str, Any]] = []
    for number in np.flatnonzero(past.any(axis=0)):
        its = past[:, number]
        if its.sum() < counts.sum() / 2 and not sustained(its).any():
            continue
        residual = np.median(offsets[rows[its]] @ health.behaviour.relations.few[:, number])
        found.append(
            {
                "parameter": health.layout.parameters[number],
                "strain": round(float(np.median(strains[its, number])), 2),
                "share": round(float(its.mean()), 4),
                "onset": int(its.argmax()) + 1,
                "residual": float(residual * health.scaler.scale[number]),
            }
        )
    return sorted(found, key=lambda it: -it["strain"])[:_MOST_BROKEN]
