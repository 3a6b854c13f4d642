"""Models of format 1. They kept a healthy range for each condition, and no relations."""

from typing import Any

import numpy as np

from faultgraph_models.rudder.archive.parts import Parts
from faultgraph_models.rudder.health.behaviour import Behaviour
from faultgraph_models.rudder.health.drift import Drift
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.health.relations import Relations
from faultgraph_models.rudder.health.sensors import Sensors
from faultgraph_models.rudder.inputs.conditions import NumericCondition
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_schema.rudder.rig import Layout

# Any other kind of part has the same name, in lower case.
_RENAMED = {
    "GraphModel": "network",
    "Linker": "linking",
    "NamedCondition": "named condition",
    "NumericCondition": "numeric condition",
    "Scaler": "scaling",
}
# From the 1st to the 99th percentile is this many standard deviations, and half a band these.
_RANGE, _BAND = 4.65, 5


def upgraded(outline: Any) -> Any:
    """The outline as the present format would have it."""
    model = _renamed(outline)["rigmodel"]
    health = model.pop("healthy_range")
    linking = model.pop("linker")
    ranges = {"layout": linking["linking"]["layout"], "scaling": model.pop("scaler")}
    return {
        "model": model
        | {
            "health": {"ranges": ranges | health["healthyrange"]},
            "linking": linking,
            "signatures": None,
        }
    }


def _renamed(value: Any) -> Any:
    if isinstance(value, list):
        return [_renamed(item) for item in value]
    if not isinstance(value, dict) or "array" in value:
        return value
    [(kind, inside)] = value.items()
    return {_RENAMED.get(kind, kind.lower()): {key: _renamed(it) for key, it in inside.items()}}


def _health(layout: Layout, scaler: Scaler, cells: np.ndarray, quantiles: np.ndarray) -> Health:
    """`quantiles` has the 1st, 50th and 99th for each row of one-hot `cells`, and then over all."""
    count, overall = len(layout.parameters), quantiles[-1]
    slopes = np.linalg.lstsq(cells, quantiles[:-1, 1] - overall[1])[0]
    numeric = sum(isinstance(it, NumericCondition) for it in scaler.conditions.columns)
    levels = np.vstack([overall[1], slopes, np.zeros((numeric, count))])
    widths = (quantiles[:, 2] - quantiles[:, 0])[: max(len(cells), 1)].max(axis=0)
    is_fine = widths > 0
    spread = np.where(is_fine, widths / _RANGE, 1)
    relations, band = Relations(levels, np.eye(count), np.eye(count)), _BAND * spread
    never = np.full(count, np.inf)
    return Health(
        layout,
        scaler,
        Behaviour(
            relations, Drift.none(count), band, spread, spread, spread, never, np.inf, np.inf, 1
        ),
        Sensors.assumed(scaler.usually_read, is_fine, len(layout.conditions)),
        np.quantile(quantiles[:, 1], [0, 0.5, 1], axis=0),
        band,
        np.ones(count, bool),
    )


PARTS: Parts = {"ranges": (_health, "layout scaling conditions quantiles")}
