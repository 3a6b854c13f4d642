"""Named arrays in nested groups, as MAT and HDF5 files hold them, as channels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats.channels import Channel, Part, Recorded, in_rows
from faultgraph_schema.rudder.rig import MAX_PARAMETERS

CLOCKS = ("time", "t", "times", "timestamp", "timestamps")


def part_of(group: Mapping[str, Any], recorded: Recorded) -> Part:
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
    return Part(in_rows(channels, recorded))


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
