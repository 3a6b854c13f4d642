"""Whether a rig's new model is worse than its current one."""

import numpy as np

from faultgraph_models import gate
from faultgraph_models.gate import Standing
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_models.rudder.training import Fitted
from faultgraph_models.scores import Scores
from faultgraph_schema.rudder.moments import UNLABELLED, Moments

# A run's moments err together, so the share of them that is found is noisy.
_SLACK = 0.02
# How many times as large the shifts that it notices may be: in half the parameters, and in any.
_BLUNTER, _FAR_BLUNTER = 2, 10


def objection(
    new: Fitted, moments: Moments, current: RigModel, record: Scores | None, is_fresh: np.ndarray
) -> str | None:
    """`record` is the current model's validation, and `is_fresh` marks moments it never saw."""
    if blunter := _blunter(new.model.health, current.health):
        return blunter
    if record is None or not (theirs := _standing(record)).real_faults:
        return None
    healthy, scored = [moments.layout.healthy], new.held_out != UNLABELLED
    # A class that is new may be hard, and that is no fault of the model that first learns it.
    known = scored & np.isin(moments.labels, current.classes)
    if (known & is_fresh & (moments.labels != healthy[0])).any():
        known &= is_fresh
        said = current.predict(moments.take(is_fresh)).diagnosis[known[is_fresh]]
        theirs = Standing.of(moments.labels[known], said, healthy)
    ours = Standing.of(moments.labels[known], new.held_out[known], healthy) if known.any() else None
    return gate.objection(ours, theirs, what="faulty moments", slack=_SLACK)


def _standing(record: Scores) -> Standing:
    counts = record.confusion.to_numpy()
    return Standing(int(counts[1:].sum()), int(counts[1:, 1:].sum()), record.macro_f1)


def _blunter(new: Health, current: Health) -> str | None:
    if lost := [name for name in new.blunt_subsystems if name not in current.blunt_subsystems]:
        return f"its healthy runs differ so much that it can't vouch for {', '.join(lost)}"
    ratios = (new.noticed * new.scaler.scale) / (current.noticed * current.scaler.scale)
    if np.median(ratios) > _BLUNTER or ratios.max() > _FAR_BLUNTER:
        name = new.layout.parameters[ratios.argmax()]
        return f"a shift in {name} must be {ratios.max():.0f} times as large for it to notice"
    return None
