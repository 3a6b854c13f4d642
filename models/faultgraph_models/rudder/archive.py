"""A model as bytes: its arrays in safetensors and the rest as JSON, so loading runs no code."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from safetensors import numpy as safetensors

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.rudder.classifiers.discriminant import Discriminant
from faultgraph_models.rudder.classifiers.trees import Trees
from faultgraph_models.rudder.edges.alignment import Alignment
from faultgraph_models.rudder.edges.cevae import Encoder
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.health.familiarity import Familiarity, Neighbourhoods
from faultgraph_models.rudder.health.healthy_range import HealthyRange
from faultgraph_models.rudder.inputs.conditions import Conditions, NamedCondition, NumericCondition
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_models.rudder.network.graph_model import GraphModel
from faultgraph_models.rudder.network.hgann_inputs import Embedding
from faultgraph_models.rudder.rig_model import Members, RigModel
from faultgraph_schema.errors import StoreVersionError
from faultgraph_schema.rudder.rig import Layout

_FORMAT = 1
_PARTS = {
    part.__name__: part
    for part in (
        *(Alignment, Blend, Conditions, Discriminant, Embedding, Encoder, Familiarity, GraphModel),
        *(HealthyRange, Layout, Linker, Members, NamedCondition, NumericCondition, RigModel),
        *(Neighbourhoods, Scaler, Trees),
    )
}


def to_bytes(model: RigModel) -> bytes:
    arrays: dict[str, np.ndarray] = {}

    def pack(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
            return {"array": name}
        if is_dataclass(value):
            return {
                type(value).__name__: {f.name: pack(getattr(value, f.name)) for f in fields(value)}
            }
        if isinstance(value, dict):
            return {"dict": {key: pack(item) for key, item in value.items()}}
        return [pack(item) for item in value] if isinstance(value, list | tuple) else value

    outline = json.dumps({"format": _FORMAT, "model": pack(model)}).encode()
    return safetensors.save({**arrays, "outline": np.frombuffer(outline, np.uint8)})


def from_bytes(content: bytes) -> RigModel:
    arrays = safetensors.load(content)

    def unpack(value: Any) -> Any:
        if isinstance(value, list):
            return [unpack(item) for item in value]
        if not isinstance(value, dict):
            return value
        [(kind, inside)] = value.items()
        if kind == "array":
            return arrays[inside]
        items = {key: unpack(item) for key, item in inside.items()}
        return items if kind == "dict" else _PARTS[kind](**items)

    outline = json.loads(arrays["outline"].tobytes())
    if outline["format"] > _FORMAT:
        raise StoreVersionError(
            "This model was trained by a newer Faultgraph. Upgrade, or retrain."
        )
    return unpack(outline["model"])
