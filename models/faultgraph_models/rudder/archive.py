"""A model as bytes: its arrays in safetensors and the rest as JSON, so loading runs no code."""

import json
from dataclasses import fields, is_dataclass
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import numpy as safetensors

from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.life import Life
from faultgraph_models.rudder.trend import Repeats
from faultgraph_schema.errors import StoreVersionError

if TYPE_CHECKING:
    from faultgraph_models.rudder.rig_model import RigModel

# Raise it when a part's fields change. An older model isn't read: a successor is trained.
FORMAT = 4

# The only classes that a stored model can name. Each is imported when it is met.
_PARTS = {
    name: f"faultgraph_models.rudder.{module}"
    for module, names in {
        "rig_model": "RigModel",
        "health.model": "Health",
        "health.behaviour": "Behaviour Scatter",
        "health.sensors": "Sensors",
        "features": "Scaler",
        "conditions": "Conditions NamedCondition NumericCondition",
        "health.programme": "Programme Setting",
        "trend": "Repeats",
        "life": "Life LifeByAge LifeBySensors",
        "edges.linking": "Linker Encoder Alignment",
        "classifiers.classifier": "Classifier Members",
        "classifiers.blend": "Blend",
        "classifiers.discriminant": "Discriminant Quadratic",
        "classifiers.trees": "Trees",
        "classifiers.signatures": "Signatures",
        "network.graph_model": "GraphModel",
        "network.hgann_inputs": "Embedding",
        "network.relation_attention": "Relations",
    }.items()
    for name in names.split()
} | {"Layout": "faultgraph_schema.rudder.rig", "Coverage": "faultgraph_rules.rudder.whole_test"}


def to_bytes(model: "RigModel", life: Life | None = None) -> bytes:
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

    outline = json.dumps({"format": FORMAT, "model": pack(model), "life": pack(life)}).encode()
    return safetensors.save({**arrays, "outline": np.frombuffer(outline, np.uint8)})


class Archive:
    """A stored model. Its parts are unpacked when asked for: only networks import torch."""

    def __init__(self, content: bytes) -> None:
        self._arrays = safetensors.load(content)
        self._outline = json.loads(self._arrays["outline"].tobytes())
        if self._outline["format"] != FORMAT:
            raise StoreVersionError("This model was trained by another release. Train again.")

    @cached_property
    def model(self) -> "RigModel":
        return _unpack(self._outline["model"], self._arrays)

    @cached_property
    def health(self) -> Health:
        return _unpack(self._outline["model"]["RigModel"]["health"], self._arrays)

    @cached_property
    def repeats(self) -> Repeats:
        return _unpack(self._outline["model"]["RigModel"]["repeats"], self._arrays)

    @cached_property
    def life(self) -> Life | None:
        return _unpack(self._outline["life"], self._arrays)


def _unpack(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, list):
        return [_unpack(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    [(kind, inside)] = value.items()
    if kind == "array":
        return arrays[inside]
    entries = {key: _unpack(item, arrays) for key, item in inside.items()}
    return entries if kind == "dict" else getattr(import_module(_PARTS[kind]), kind)(**entries)
