"""MATLAB's files. From version 7.3 they are HDF5."""

import io
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats import hdf5
from faultgraph_ingestion.rudder.formats.arrays import part_of
from faultgraph_ingestion.rudder.formats.channels import Channel, Parts, Recorded, named_apart
from faultgraph_schema import limits

_HEADER_BYTES, _COMPRESSED = 128, 15
_SIMULINK_FIELDS = {"time", "signals", "blockName"}


def read(recorded: Recorded) -> Parts:
    from scipy.io import matlab

    version = matlab.matfile_version(io.BytesIO(recorded.content))[0]
    if version == 2:
        return {"": part_of(hdf5.members(recorded), recorded)}
    if version == 1:
        _check_unpacked_size(recorded)
    variables = matlab.loadmat(io.BytesIO(recorded.content), simplify_cells=True)
    return {"": part_of(_members(variables), recorded)}


def _members(struct: Mapping[str, Any]) -> dict[str, Any]:
    logs = {name: _signals(name, value) for name, value in struct.items() if _is_simulinks(value)}
    # A file may hold the same signal's name as a variable, or in several logs.
    others = [Channel(name, np.empty(0)) for name in struct if name not in logs]
    signals = [it for it in named_apart({**logs, "": others}, "_") if it.values.size]
    return {it.name: it for it in signals} | {
        name: _members(value) if isinstance(value, dict) else Channel(name, _array(value))
        for name, value in struct.items()
        if not name.startswith("__") and name not in logs
    }


def _is_simulinks(value: Any) -> bool:
    """Whether it is a "structure with time", as a scope or a To Workspace block saves it."""
    return isinstance(value, dict) and {"time", "signals"} <= value.keys() <= _SIMULINK_FIELDS


def _signals(name: str, log: Mapping[str, Any]) -> list[Channel]:
    """Each is named by its label or, where that doesn't tell it apart, after its log."""
    signals = log["signals"] if isinstance(log["signals"], list) else [log["signals"]]
    labels = [it.get("label") if isinstance(it.get("label"), str) else "" for it in signals]
    time = np.atleast_1d(log["time"])
    channels = []
    for number, (signal, label) in enumerate(zip(signals, labels, strict=True), 1):
        if not label or labels.count(label) > 1:
            label = f"{name}_{number}" if len(signals) > 1 else name
        values = np.atleast_1d(_array(signal["values"]))
        channels.append(Channel(label, values, clock=time if len(time) in values.shape else None))
    return channels


def _array(value: Any) -> np.ndarray:
    # A list is an array of structs, and a record one of MATLAB's objects, such as a timetable.
    is_plain = not isinstance(value, list) and not np.asarray(value).dtype.names
    return np.asarray(value if is_plain else {})


def _check_unpacked_size(recorded: Recorded) -> None:
    """SciPy tells the size of a variable, but not of what is inside a struct."""
    content, position, size = memoryview(recorded.content), _HEADER_BYTES, 0
    order = "<" if content[126:128] == b"IM" else ">"
    while position < len(content):
        kind, length = struct.unpack_from(f"{order}II", content, position)
        position += 8 + length
        if position > len(content):
            raise recorded.cut_short("its last variable isn't whole")
        stream = zlib.decompressobj()
        for start in range(position - length, position, 4096) if kind == _COMPRESSED else ():
            size += len(stream.decompress(content[start : min(start + 4096, position)]))
            recorded.check_bytes(size, limits.MAX_UNPACKED_MAT_BYTES)
