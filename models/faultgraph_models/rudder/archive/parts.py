"""The stored format: each kind of part, and the names of its entries.

These names are the format, and never change. They are matched in order to the arguments of
whichever class now holds the part, so classes and fields may be renamed freely. A part that
gains, loses or reorders an entry needs a new format number, and a reader for the old one.
"""

from collections.abc import Callable
from typing import Any

from faultgraph_models.rudder.health.behaviour import Behaviour
from faultgraph_models.rudder.health.drift import Drift
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.health.relations import Relations
from faultgraph_models.rudder.health.sensors import Sensors
from faultgraph_models.rudder.inputs.conditions import Conditions, NamedCondition, NumericCondition
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_schema.rudder.rig import Layout

FORMAT = 2
Parts = dict[str, tuple[Callable[..., Any], str]]

HEALTH_PARTS: Parts = {
    "health": (Health, "layout scaling behaviour sensors levels noticed useful"),
    "layout": (Layout, "subsystems target conditions healthy"),
    "scaling": (Scaler, "median mean scale low high step jump conditions usually_read"),
    "conditions": (Conditions, "columns"),
    "named condition": (NamedCondition, "names"),
    "numeric condition": (NumericCondition, "centres seen tolerance"),
    "behaviour": (
        Behaviour,
        "relations drift band spread few_spread all_spread lasting_limit few_limit all_limit usual",
    ),
    "relations": (Relations, "levels few all_others"),
    "drift": (Drift, "per_run runs length largest_step"),
    "sensors": (Sensors, "blank_after stuck_after rests_at frozen_after given"),
}


def all_parts() -> Parts:
    """These import torch."""
    from faultgraph_models.rudder.classifiers.blend import Blend
    from faultgraph_models.rudder.classifiers.discriminant import Discriminant
    from faultgraph_models.rudder.classifiers.trees import Trees
    from faultgraph_models.rudder.edges.alignment import Alignment
    from faultgraph_models.rudder.edges.cevae import Encoder
    from faultgraph_models.rudder.edges.linking import Linker
    from faultgraph_models.rudder.health.familiarity import Familiarity, Neighbourhoods
    from faultgraph_models.rudder.health.signatures import Signatures
    from faultgraph_models.rudder.network.graph_model import GraphModel
    from faultgraph_models.rudder.network.hgann_inputs import Embedding
    from faultgraph_models.rudder.rig_model import Members, RigModel

    return HEALTH_PARTS | {
        "model": (RigModel, "classes health linking members blend familiarity signatures"),
        "linking": (Linker, "layout reductions alignments reaches window thresholds"),
        "encoder": (Encoder, "weights"),
        "alignment": (Alignment, "rotation scale translation"),
        "members": (Members, "networks discriminant trees"),
        "network": (GraphModel, "embedding weights steps"),
        "embedding": (Embedding, "projection knots"),
        "discriminant": (Discriminant, "uses_context slopes offsets"),
        "trees": (Trees, "text"),
        "blend": (Blend, "temperatures weights shares"),
        "familiarity": (Familiarity, "neighbourhoods alone limit"),
        "neighbourhoods": (Neighbourhoods, "whitening references spacing"),
        "signatures": (Signatures, "examples classes limit"),
    }
