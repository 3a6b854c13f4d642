"""ASAM's measurement data files. Their library is an optional extra."""

import gc
import io
import sys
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
    in_rows,
)


def read(recorded: Recorded) -> Parts:
    if not find_spec("asammdf"):
        raise recorded.refusal("is an MDF file; to read it, run: pip install 'faultgraph[mdf]'")
    if recorded.content.startswith(b"UnFinMF"):
        raise recorded.cut_short("its recorder never closed it")
    with _opened(recorded) as file:
        counts = [group.channel_group.cycles_nr for group in file.groups]
        recorded.check_bytes(
            sum(
                count * max(len(it.channels) * BYTES_PER_VALUE, it.channel_group.samples_byte_nr)
                for count, it in zip(counts, file.groups, strict=True)
            )
        )
        channels = []
        for signal in file.iter_channels():
            if len(signal) < counts[signal.group_index]:
                raise recorded.cut_short(f"'{signal.name}' lacks some of its samples")
            values = signal.samples
            if values.ndim > 1 or values.dtype.names:
                raise recorded.refusal("holds arrays or bus frames, not values", signal.name)
            if values.dtype.kind == "S":
                values = np.char.decode(values, errors="replace")
            if signal.invalidation_bits is not None:
                values = np.where(signal.invalidation_bits, np.nan, values)
            if len(values):
                channels.append(Channel(signal.name, values, signal.unit, signal.timestamps))
        start = file.start_time if file.start_time.year > 1970 else None
    return {"": RecordedTable(in_rows(channels, recorded), start)}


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
