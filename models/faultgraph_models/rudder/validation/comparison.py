"""Whether a rig's new model is worse than its current one."""

import numpy as np

from faultgraph_models import gate
from faultgraph_models.gate import Performance
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_models.rudder.training import Fitted
from faultgraph_models.scores import Scores
from faultgraph_schema.rudder.moments import UNLABELLED, Moments

# A run's moments err together, so the share of them that is found is noisy.
_SLACK = 0.02
# How many times as large the shifts that it notices may be: in half the parameters, and in any.
_IN_HALF, _IN_ANY = 2, 10


def objection(
    new: Fitted, moments: Moments, current: RigModel, record: Scores | None, is_fresh: np.ndarray
) -> str | None:
    """`record` is the current model's validation, and `is_fresh` marks moments it never saw."""
    if worse := _less_sensitive(new.model.health, current.health):
        return worse
    if record is None or not (theirs := _performance(record)).real_faults:
        return None
    # Of several labels, the first is compared.
    column = next(iter(current.classifiers))
    moments, healthy = moments.of_label(column), [moments.layout.healthy]
    held_out = np.full(len(moments), UNLABELLED, object)
    if column in new.validations:
        held_out = new.validations[column].said
    # A class that is new may be hard, and that is no fault of the model that first learns it.
    classes = np.array(current.classifiers[column].classes, object)
    known = (held_out != UNLABELLED) & np.isin(moments.labels, classes)
    if (known & is_fresh & (moments.labels != healthy[0])).any():
        known &= is_fresh
        opinion = current.predict(moments.take(is_fresh)).probabilities_by_label[column]
        said = classes[opinion.argmax(axis=1)][known[is_fresh]]
        theirs = Performance.of(moments.labels[known], said, healthy)
    ours = Performance.of(moments.labels[known], held_out[known], healthy) if known.any() else None
    return gate.objection(ours, theirs, what="faulty moments", slack=_SLACK)


def _performance(record: Scores) -> Performance:
    counts = record.confusion.to_numpy()
    return Performance(int(counts[1:].sum()), int(counts[1:, 1:].sum()), record.macro_f1)


def _less_sensitive(new: Health, current: Health) -> str | None:
    if lost := [
        name for name in new.unchecked_subsystems if name not in current.unchecked_subsystems
    ]:
        return f"its healthy runs differ so much that it can't vouch for {', '.join(lost)}"
    ratios = (new.noticed * new.scaler.scale) / (current.noticed * current.scaler.scale)
    if np.median(ratios) > _IN_HALF or ratios.max() > _IN_ANY:
        name = new.layout.parameters[ratios.argmax()]
        return f"a shift in {name} must be {ratios.max():.0f} times as large for it to notice"
    return None
