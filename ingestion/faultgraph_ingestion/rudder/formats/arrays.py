"""Named arrays in nested groups, as MAT and HDF5 files hold them, as channels."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats.channels import Channel, Recorded, RecordedTable, in_rows
from faultgraph_schema.rudder.rig import MAX_PARAMETERS

CLOCKS = ("time", "t", "times", "timestamp", "timestamps")
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0}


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
    """In a group that is one of several, a vector of times is the clock of those beside it.

    It outranks a rate that they all state, and not rates that differ.
    """
    arrays = [it for it in group.values() if isinstance(it, Channel)]
    times = [it for it in arrays if it.name.lower() in CLOCKS and it.values.ndim == 1]
    time = next((it for it in times if it.values.dtype.kind in "fiu"), None)
    rates = {tuple(it.clock[:2]) for it in arrays if it.clock is not None}
    clock = None
    if time and (prefix or rates) and len(rates) <= 1:
        clock = time.values * SECONDS.get(time.unit, 1.0)
    for name, member in group.items():
        if not isinstance(member, Channel):
            # A file's only struct adds nothing to its fields' names.
            yield from _arrays(member, prefix if len(group) == 1 else f"{prefix}{name}_")
        elif member.values.size:
            is_beside = clock is not None and member.values.shape[:1] == clock.shape
            is_timed = is_beside and (member.clock is None or _all_have_rates(arrays))
            yield replace(member, name=prefix + name, clock=clock if is_timed else member.clock)


def _all_have_rates(arrays: list[Channel]) -> bool:
    signals = (it for it in arrays if it.values.ndim and it.name.lower() not in CLOCKS)
    return all(it.clock is not None for it in signals)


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
    if array.clock is not None:
        values = values if rows == len(array.clock) else values.T
    elif rows not in lengths and len(recorded.names) != columns:
        is_turned = columns in lengths or len(recorded.names) == rows
        values = values.T if is_turned or columns > MAX_PARAMETERS >= rows else values
    recorded.check_table(*values.shape)
    return [
        replace(array, name=f"{array.name}_{number}", values=column)
        for number, column in enumerate(values.T, 1)
    ]
