"""Writing and reading a model, part by part."""

import json
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import numpy as safetensors

from faultgraph_models.rudder.archive import format_1
from faultgraph_models.rudder.archive.parts import FORMAT, HEALTH_PARTS, Parts, all_parts
from faultgraph_models.rudder.health.model import Health
from faultgraph_schema.errors import StoreVersionError

if TYPE_CHECKING:
    from faultgraph_models.rudder.rig_model import RigModel


def to_bytes(model: "RigModel") -> bytes:
    arrays: dict[str, np.ndarray] = {}
    kinds = {holder: (kind, names) for kind, (holder, names) in all_parts().items()}

    def pack(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
            return {"array": name}
        if type(value) in kinds:
            kind, names = kinds[type(value)]
            entries = (pack(getattr(value, field.name)) for field in fields(value))
            return {kind: dict(zip(names.split(), entries, strict=True))}
        if isinstance(value, dict):
            return {"dict": {key: pack(item) for key, item in value.items()}}
        return [pack(item) for item in value] if isinstance(value, list | tuple) else value

    outline = json.dumps({"format": FORMAT, "model": pack(model)}).encode()
    return safetensors.save({**arrays, "outline": np.frombuffer(outline, np.uint8)})


def from_bytes(content: bytes) -> "RigModel":
    outline, arrays = _open(content)
    return _unpack(outline, arrays, all_parts())


def health_from_bytes(content: bytes) -> Health:
    """The model of healthy behaviour alone, which needs no torch."""
    outline, arrays = _open(content)
    return _unpack(outline["model"]["health"], arrays, HEALTH_PARTS)


def _open(content: bytes) -> tuple[Any, dict[str, np.ndarray]]:
    arrays = safetensors.load(content)
    outline = json.loads(arrays["outline"].tobytes())
    if outline["format"] > FORMAT:
        raise StoreVersionError(
            "This model was trained by a newer Faultgraph. Upgrade, or retrain."
        )
    return format_1.upgraded(outline["model"]) if outline["format"] == 1 else outline[
        "model"
    ], arrays


def _unpack(value: Any, arrays: dict[str, np.ndarray], parts: Parts) -> Any:
    if isinstance(value, list):
        return [_unpack(item, arrays, parts) for item in value]
    if not isinstance(value, dict):
        return value
    [(kind, inside)] = value.items()
    if kind == "array":
        return arrays[inside]
    entries = {key: _unpack(item, arrays, parts) for key, item in inside.items()}
    if kind == "dict":
        return entries
    holder, names = parts.get(kind) or format_1.PARTS[kind]
    return holder(*(entries[name] for name in names.split()))
