"""MATLAB's files. From version 7.3 they are HDF5."""

import io
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats import hdf5
from faultgraph_ingestion.rudder.formats.channels import Channel, Parts, Recorded
from faultgraph_ingestion.rudder.formats.hdf5 import part_of
from faultgraph_schema import limits

_HEADER_BYTES, _COMPRESSED = 128, 15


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
    return {
        name: _members(value) if isinstance(value, dict) else Channel(name, _array(value))
        for name, value in struct.items()
        if not name.startswith("__")
    }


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
