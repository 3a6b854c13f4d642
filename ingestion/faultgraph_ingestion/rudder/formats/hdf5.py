"""HDF5 files, and the named arrays in nested groups that they and MAT files hold."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats.channels import (
    BYTES_PER_VALUE,
    Channel,
    Parts,
    Recorded,
    RecordedTable,
    in_rows,
)
from faultgraph_schema.rudder.rig import MAX_PARAMETERS

CLOCKS = ("time", "t", "times", "timestamp", "timestamps")


def read(recorded: Recorded) -> Parts:
    """Groups with the same channels are runs. A group with one, and maybe its times, is none."""
    top = members(recorded)
    kinds = {frozenset(group if isinstance(group, dict) else ()) for group in top.values()}
    if len(kinds) == 1 and sum(name.lower() not in CLOCKS for name in kinds.pop()) > 1:
        return {name: part_of(group, recorded) for name, group in top.items()}
    return {"": part_of(top, recorded)}


def members(recorded: Recorded) -> dict[str, Any]:
    import h5py

    with h5py.File(io.BytesIO(recorded.content)) as file:
        found: dict[str, Any] = {}
        # This follows no link to another file.
        file.visititems(found.__setitem__)
        if any("pandas_type" in it.attrs for it in found.values()):
            raise recorded.refusal("is a pandas store; save its table with to_parquet")
        datasets = {path: it for path, it in found.items() if isinstance(it, h5py.Dataset)}
        sizes = (
            (it.size or 0) * max(it.dtype.itemsize, BYTES_PER_VALUE) for it in datasets.values()
        )
        recorded.check_bytes(sum(sizes))
        top: dict[str, Any] = {}
        # MATLAB keeps the contents of cells under names that start with #.
        for path, dataset in ((p, it) for p, it in datasets.items() if not p.startswith("#")):
            if dataset.is_virtual or dataset.external:
                raise recorded.refusal("is kept in another file; save it in this one", path)
            *parents, name = path.split("/")
            group = top
            for parent in parents:
                group = group.setdefault(parent, {})
            group[name] = _member(name, dataset)
    return top


def _member(name: str, dataset: Any) -> Channel | dict[str, Channel]:
    if dataset.shape is None or dataset.attrs.get("MATLAB_empty"):
        return Channel(name, np.empty(0))
    values = np.asarray(dataset[()]).squeeze()
    if values.dtype.names:
        return {field: Channel(field, _as_text(values[field])) for field in values.dtype.names}
    if "MATLAB_object_decode" in dataset.attrs:
        return Channel(name, np.asarray({}))
    if kind := dataset.attrs.get("MATLAB_class"):
        # MATLAB writes columns first.
        values = values.T
        if kind == b"char":
            values = np.array(["".join(map(chr, row)) for row in np.atleast_2d(values)]).squeeze()
    unit = next(
        (dataset.attrs[key] for key in dataset.attrs if key.lower() in ("unit", "units")), ""
    )
    return Channel(name, _as_text(values), str(_as_text(np.asarray(unit).squeeze())))


def _as_text(values: np.ndarray) -> np.ndarray:
    if values.size and isinstance(values.flat[0], bytes):
        return np.char.decode(values.astype(bytes), errors="replace")
    return values


def part_of(group: Mapping[str, Any], recorded: Recorded) -> RecordedTable:
    """`group` holds a `Channel` for each array, and a mapping for each group inside it."""
    arrays = list(_arrays(group, ""))
    lengths = {len(it.values) for it in arrays if it.values.ndim == 1}
    channels = [column for it in arrays for column in _columns(it, lengths, recorded)]
    if recorded.names:
        vectors = [it for it in channels if it.values.size > 1]
        if len(vectors) != len(recorded.names):
            given = len(recorded.names)
            raise recorded.refusal(f"has {len(vectors)} columns, and {given} names were given")
        names = dict(zip(vectors, recorded.names, strict=True))
        channels = [replace(it, name=names.get(it, it.name)) for it in channels]
    return RecordedTable(in_rows(channels, recorded))


def _arrays(group: Mapping[str, Any], prefix: str) -> Iterator[Channel]:
    """In a group that is one of several, a vector of times is the clock of those beside it."""
    arrays = [it for it in group.values() if isinstance(it, Channel)]
    times = [it.values for it in arrays if it.name.lower() in CLOCKS and prefix]
    clock = next((it for it in times if it.ndim == 1 and it.dtype.kind in "fiu"), None)
    for name, member in group.items():
        if not isinstance(member, Channel):
            # A file's only struct adds nothing to its fields' names.
            yield from _arrays(member, prefix if len(group) == 1 else f"{prefix}{name}_")
        elif member.values.size:
            is_timed = clock is not None and member.values.shape[:1] == clock.shape
            yield replace(member, name=prefix + name, clock=clock if is_timed else None)


def _columns(array: Channel, lengths: set[int], recorded: Recorded) -> list[Channel]:
    values = array.values
    is_nested = values.dtype == object and not all(map(np.isscalar, values.flat))
    if values.ndim > 2 or is_nested:
        problem = "is neither a value, a vector nor a matrix; save the file without it"
        raise recorded.refusal(problem, array.name)
    if values.ndim < 2:
        return [array]
    # A row is a moment, unless something shows that it is a channel.
    rows, columns = values.shape
    if rows not in lengths and len(recorded.names) != columns:
        is_turned = columns in lengths or len(recorded.names) == rows
        values = values.T if is_turned or columns > MAX_PARAMETERS >= rows else values
    recorded.check_table(*values.shape)
    return [
        replace(array, name=f"{array.name}_{number}", values=column)
        for number, column in enumerate(values.T, 1)
    ]
