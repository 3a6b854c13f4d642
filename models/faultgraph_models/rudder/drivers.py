"""Which parameters drove each diagnosis."""

from dataclasses import replace

import numpy as np

from faultgraph_models.rudder.inputs.features import Features
from faultgraph_models.rudder.rig_model import Prediction, RigModel
from faultgraph_schema.rudder.moments import MetaPaths, Moments

# Only the parameters that lie farthest from their healthy range are tried.
_CANDIDATES = 6


def driver_shares(
    model: RigModel, moments: Moments, paths: MetaPaths, prediction: Prediction
) -> np.ndarray:
    """[moments, parameters], each row adding up to 1; or to 0, where nothing is wrong.

    For a fault, a parameter's share is how much evidence goes when it alone is put back to its
    healthy median. For an unfamiliar moment, it is how far it lies outside its healthy range.
    """
    features = model.scaler.features(moments)
    deviation = model.healthy_range.deviation(model.scaler.standardise(moments), features.condition)
    deviation[np.isnan(moments.values)] = 0
    is_fault = (prediction.diagnosis != model.layout.healthy) & ~prediction.unfamiliar
    weights = np.zeros_like(deviation)
    if is_fault.any():
        lost = _evidence_lost(model, features, paths, prediction, deviation)
        weights[is_fault] = lost[is_fault]
    unexplained = (is_fault | prediction.unfamiliar) & ~weights.any(axis=1)
    # Parameters can each be in range and yet not fit together; then the farthest are named.
    outside = np.where((deviation > 1).any(axis=1, keepdims=True), deviation - 1, deviation**2)
    weights[unexplained] = outside.clip(0)[unexplained]
    weights[model.is_blind(moments)] = model.gaps(moments)[model.is_blind(moments)]
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)


def _evidence_lost(
    model: RigModel,
    features: Features,
    paths: MetaPaths,
    prediction: Prediction,
    deviation: np.ndarray,
) -> np.ndarray:
    rows, diagnosed = np.arange(len(features)), prediction.probabilities.argmax(axis=1)
    median = model.healthy_range.under(features.condition)[1]
    # The network that learned from every run speaks for the others.
    members = replace(model.voters, networks=model.members.networks[-1:])

    def against_healthy(changed: Features) -> np.ndarray:
        assert model.blend
        evidence = model.blend.evidence(members.logits(model.layout, changed, paths))
        return evidence[rows, diagnosed] - evidence[:, 0]

    whole, lost = against_healthy(features), np.zeros_like(deviation)
    for parameter in np.argsort(-deviation, axis=1, kind="stable").T[:_CANDIDATES]:
        own, context = features.own.copy(), features.context.copy()
        own[rows, parameter] = context[rows, parameter] = median[rows, parameter]
        lost[rows, parameter] = whole - against_healthy(replace(features, own=own, context=context))
    return lost.clip(0)
