"""ASAM's measurement data files. Their library is an optional extra."""

import io
from importlib.util import find_spec

import numpy as np

from faultgraph_ingestion.rudder.formats.channels import (
    BYTES_PER_VALUE,
    Channel,
    Part,
    Parts,
    Recorded,
    in_rows,
)


def read(recorded: Recorded) -> Parts:
    if not find_spec("asammdf"):
        raise recorded.refusal("is an MDF file; to read it, run: pip install 'faultgraph[mdf]'")
    from asammdf import MDF

    if recorded.content.startswith(b"UnFinMF"):
        raise recorded.cut_short("its recorder never closed it")
    with MDF(io.BytesIO(recorded.content), process_bus_logging=False) as file:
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
    return {"": Part(in_rows(channels, recorded), start)}
