"""ASAM's measurement data files. Their library is an optional extra."""

import gc
import io
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats.channels import (
    BYTES_PER_VALUE,
    Channel,
    Parts,
    Recorded,
    RecordedTable,
    as_text,
    blanked,
    in_rows,
    named_apart,
)

SIGNATURES = (b"MDF     ", b"UnFinMF ")
# A master channel's kind, and a channel's flag.
_TIME, _ALL_INVALID = 1, 1


def read(recorded: Recorded) -> Parts:
    if not find_spec("asammdf"):
        raise recorded.refusal("is an MDF file; to read it, run: pip install 'faultgraph[mdf]'")
    if recorded.content.startswith(b"UnFinMF"):
        raise recorded.refusal(
            "was never finalised by its recorder, so its end may be missing. Finalise it with the "
            "recorder's own tool, or open it in asammdf and save it"
        )
    with _opened(recorded) as file:
        counts = [group.channel_group.cycles_nr for group in file.groups]
        recorded.check_bytes(
            sum(
                count * max(len(it.channels) * BYTES_PER_VALUE, it.channel_group.samples_byte_nr)
                for count, it in zip(counts, file.groups, strict=True)
            )
        )
        groups = {n: list(_channels(file, n, recorded)) for n, count in enumerate(counts) if count}
        for number in groups if len(groups) > 1 else ():
            _check_is_timed(file, number, recorded)
        names = [getattr(file.groups[n].channel_group, "acq_name", "") for n in groups]
        if "" in names or len(set(names)) < len(names):
            names = [f"group{n + 1}" for n in groups]
        channels = named_apart(dict(zip(names, groups.values(), strict=True)), "/")
        start = file.start_time if file.start_time.year > 1970 else None
    return {"": RecordedTable(in_rows(channels, recorded), start)}


def _master(file: Any, group: int) -> Any:
    """The channel that a group's samples are placed by, if it has one."""
    index = file.masters_db.get(group)
    return None if index is None else file.groups[group].channels[index]


def _is_time(master: Any) -> bool:
    # Before version 4 it is always time.
    return master is not None and getattr(master, "sync_type", _TIME) == _TIME


def _check_is_timed(file: Any, group: int, recorded: Recorded) -> None:
    if not _is_time(master := _master(file, group)):
        raise recorded.refusal(
            "isn't a time, so its group's samples can't be lined up with the others; export that "
            "group to a file of its own",
            (master or file.groups[group].channels[0]).name,
        )


def _channels(file: Any, group: int, recorded: Recorded) -> Iterator[Channel]:
    """A master that is an angle or a distance is a channel like any other."""
    master, count = _master(file, group), file.groups[group].channel_group.cycles_nr
    for index, channel in enumerate(file.groups[group].channels):
        if channel is master and _is_time(master):
            continue
        signal = file.get(group=group, index=index, ignore_invalidation_bits=True)
        if len(signal) < count:
            raise recorded.cut_short(f"'{signal.name}' lacks some of its samples")
        if signal.samples.ndim > 1 or signal.samples.dtype.names:
            raise recorded.refusal("holds arrays or bus frames, not values", signal.name)
        is_invalid = np.full(len(signal), bool(getattr(channel, "flags", 0) & _ALL_INVALID))
        if signal.invalidation_bits is not None:
            is_invalid |= np.asarray(signal.invalidation_bits)
        values = blanked(as_text(signal.samples), is_invalid)
        yield Channel(
            signal.name, values, signal.unit, signal.timestamps if _is_time(master) else None
        )


def _opened(recorded: Recorded) -> Any:
    from asammdf import MDF

    # What is left of a file that fails to open prints a traceback when it is collected.
    hook, sys.unraisablehook = sys.unraisablehook, lambda _: None
    try:
        with suppress(Exception):
            return MDF(io.BytesIO(recorded.content), process_bus_logging=False)
        gc.collect()
    finally:
        sys.unraisablehook = hook
    raise recorded.refusal("is cut short or damaged, or isn't an MDF file")
