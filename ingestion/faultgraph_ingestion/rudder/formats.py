"""Recorders' own formats, each read by its library. A file gives one or more named parts."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables.files import decode
from faultgraph_schema import limits
from faultgraph_schema.errors import FaultgraphError, InputError

Parts = dict[str, pd.DataFrame]
# The column for the clock that a format keeps beside its channels.
CLOCK = "time"


def check_size(rows: int, columns: int, file: str) -> None:
    for count, limit, what in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows * columns, limits.MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"has {count:,} {what}, past the limit of {limit:,}", file=file)


def _parquet(content: bytes, file: str, names: Sequence[str]) -> Parts:
    from pyarrow import parquet

    stored = parquet.ParquetFile(io.BytesIO(content))
    check_size(stored.metadata.num_rows, stored.metadata.num_columns, file)
    return {"": stored.read().to_pandas()}


def _mat(content: bytes, file: str, names: Sequence[str]) -> Parts:
    """Vectors are columns, and so are a matrix's. A single value holds for every row."""
    from scipy.io import matlab

    if matlab.matfile_version(io.BytesIO(content))[0] == 2:
        raise InputError("is a MAT file of version 7.3; save it with the -v7 flag", file=file)
    cells = sum(int(np.prod(shape)) for _, shape, _ in matlab.whosmat(io.BytesIO(content)))
    if cells > limits.MAX_CELLS:
        raise InputError(f"has {cells:,} cells, past the limit of {limits.MAX_CELLS:,}", file=file)
    found = dict(_variables(matlab.loadmat(io.BytesIO(content), simplify_cells=True), ""))
    length = max((len(it) for it in found.values() if it.ndim), default=1)
    check_size(length, len(found), file)
    columns = {n: it if it.ndim else it.item() for n, it in found.items() if it.size in (1, length)}
    if names:
        vectors = [name for name in columns if found[name].ndim]
        if len(vectors) != len(names):
            problem = f"has {len(vectors)} columns, and {len(names)} names were given"
            raise InputError(problem, file=file)
        columns = {
            dict(zip(vectors, names, strict=True)).get(n, n): it for n, it in columns.items()
        }
    frame = pd.DataFrame(columns, range(length))
    frame.attrs["left_out"] = {n: len(it) for n, it in found.items() if it.size not in (1, length)}
    return {"": frame}


def _variables(struct: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, np.ndarray]]:
    given = {name: value for name, value in struct.items() if not name.startswith("__")}
    for name, value in given.items():
        if isinstance(value, dict):
            # A file's only struct adds nothing to its fields' names.
            yield from _variables(value, prefix if len(given) == 1 else f"{prefix}{name}_")
        elif (array := np.asarray(value)).ndim == 2:
            for number, column in enumerate(array if len(array) < len(array.T) else array.T, 1):
                yield f"{prefix}{name}_{number}", column
        elif array.ndim < 2 and array.size:
            yield prefix + name, array


def _tdms(content: bytes, file: str, names: Sequence[str]) -> Parts:
    """Groups with the same channels are runs. Otherwise they are parts of one."""
    from nptdms import TdmsFile

    def series(channel: Any) -> pd.Series:
        has_clock = {"wf_increment", "wf_start_offset"} <= channel.properties.keys()
        return pd.Series(channel[:], channel.time_track() if has_clock else None)

    groups = {
        group.name: {channel.name: series(channel) for channel in group.channels() if len(channel)}
        for group in TdmsFile.read(io.BytesIO(content)).groups()
    }
    groups = {name: channels for name, channels in groups.items() if channels}
    if len({frozenset(channels) for channels in groups.values()}) == 1:
        return {name: _on_one_clock(channels, file) for name, channels in groups.items()}
    taken = [name for channels in groups.values() for name in channels]
    joined = {
        f"{group}/{name}" if taken.count(name) > 1 else name: values
        for group, channels in groups.items()
        for name, values in channels.items()
    }
    return {"": _on_one_clock(joined, file)}


def _lvm(content: bytes, file: str, names: Sequence[str]) -> Parts:
    """A file's segments follow each other, as LabVIEW writes a header for each block."""
    import lvm_read

    # Not `read`, which keeps a pickle beside the file.
    read = lvm_read.read_str(decode(content, file).replace("\r\n", "\n"))
    segments = []
    for segment in (read[number] for number in range(read["Segments"])):
        channels, clock = {}, None
        for name, values in zip(segment["Channel names"], segment["data"].T, strict=False):
            if name == "X_Value":
                clock = None if np.isnan(values).all() else values
            elif name != "Comment":
                series = pd.Series(values, clock)
                channels[name] = series[series.index.notna()]
        segments.append(_on_one_clock(channels, file))
    return {"": pd.concat(segments, ignore_index=True)}


def _on_one_clock(channels: Mapping[str, pd.Series], file: str) -> pd.DataFrame:
    """A channel that is read less often is blank in between."""
    check_size(max(map(len, channels.values()), default=0), len(channels), file)
    clocks = [series.index for series in channels.values()]
    has_clock = [not isinstance(clock, pd.RangeIndex) for clock in clocks]
    if len(set(map(len, clocks))) <= 1:
        frame = pd.DataFrame({name: series.to_numpy() for name, series in channels.items()})
        if not all(has_clock) or not clocks:
            return frame
        step = np.ptp(clocks[0]) / max(len(frame) - 1, 1)
        if all(np.abs(clock - clocks[0]).max() <= step for clock in clocks):
            return frame if CLOCK in frame else frame.assign(**{CLOCK: clocks[0].to_numpy()})
    if not all(has_clock) or not all(clock.is_unique for clock in clocks):
        raise InputError(
            "has channels of different lengths, and no clock to line them up by", file=file
        )
    frame = pd.DataFrame({n: it.set_axis(it.index.round(9)) for n, it in channels.items()})
    return frame.sort_index().reset_index(names=CLOCK, drop=CLOCK in frame)


READERS: dict[str, Callable[[bytes, str, Sequence[str]], Parts]] = {
    ".parquet": _parquet,
    ".mat": _mat,
    ".tdms": _tdms,
    ".lvm": _lvm,
}


def read_parts(suffix: str, content: bytes, file: str, names: Sequence[str]) -> Parts:
    try:
        with warnings.catch_warnings(action="ignore"):
            return READERS[suffix](content, file, names)
    except FaultgraphError:
        raise
    except Exception as error:  # each library fails in its own ways on a damaged file
        raise InputError(f"is damaged, or isn't a {suffix} file ({error})", file=file) from error
