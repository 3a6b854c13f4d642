"""HDF5 files, MATLAB's among them. Each link, scale, fill value and rate is applied or refused."""

import io
import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats.arrays import CLOCKS, SECONDS, part_of
from faultgraph_ingestion.rudder.formats.channels import (
    BYTES_PER_VALUE,
    Channel,
    Parts,
    Recorded,
    as_text,
    blanked,
)
from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.files import past_limit, too_deep
from faultgraph_schema import limits

# A group that holds only these, and its times, is one channel.
_OF_ONE_CHANNEL = re.compile(
    r"(?:raw|scaled|physical|phys|eng)?(?:values?|data|samples|counts|signal)?|quality|valid|status"
    r"|flags?|units?"
)
# Attributes, by their keys. Of scales, only netCDF's two say which is applied first.
_FACTOR, _OFFSET = "scalefactor", "addoffset"
_OTHER_FACTOR = re.compile(
    r"(?!time).*(?:scal(?:e|ing)|gain|slope|factor|multiplier|sensitivity|lsb)"
)
_OTHER_OFFSET = re.compile(r"(?!time|utc|wf|start|trigger).*(?:offset|intercept|bias)")
_CURVE = re.compile(r".*(?:coeff|polynom|calibration$|conversion$).*")
_FILLS = re.compile(r"fillvalue|missingvalue|missing|nodata(?:value)?|invalidvalue")
_RATE = re.compile(r"(?:(?:sampl(?:e|ing)|data|scan)?rate|sampl(?:e|ing)freq(?:uency)?|fs)(k?hz)?")
_STEP = re.compile(
    r"(?:dt|deltat|timestep|wfincrement|sampl(?:e|ing)(?:interval|period|time))(s|ms|us|ns)?"
)
_STARTS = ("t0", "starttime", "timeoffset", "wfstartoffset")
_AMOUNT = re.compile(r"([-+0-9.eE]+) ?(\w*)")
_HERTZ = {"": 1.0, "hz": 1.0, "khz": 1e3}
_SAYS_INVALID = {
    *((key, flag) for key in ("valid", "isvalid") for flag in ("0", "false", "no")),
    *((key, flag) for key in ("invalid", "overload", "overrange") for flag in ("1", "true", "yes")),
    *((key, flag) for key in ("quality", "status") for flag in ("bad", "invalid")),
}
_TOO_MANY_CHUNKS = "chunks; save it with larger ones, as h5repack does"
# The library takes some kilobytes for each chunk that one read touches.
_CHUNKS_AT_ONCE = 2000

Attributes = Mapping[str, Any]


def read(recorded: Recorded) -> Parts:
    """Groups with the same channels are runs. A group that is one channel is none."""
    top = members(recorded)
    kinds = {frozenset(group if isinstance(group, dict) else ()) for group in top.values()}
    names = [header_key(name) for kind in kinds for name in kind if name.lower() not in CLOCKS]
    if len(kinds) == 1 and len(names) > 1 and not all(map(_OF_ONE_CHANNEL.fullmatch, names)):
        return {name: part_of(group, recorded) for name, group in top.items()}
    return {"": part_of(top, recorded)}


def members(recorded: Recorded) -> dict[str, Any]:
    """A `Channel` for each dataset, and such a mapping for each group."""
    import h5py

    with h5py.File(io.BytesIO(recorded.content)) as file:
        return _Hdf5Reader(recorded).group(file, [], {})


class _Hdf5Reader:
    def __init__(self, recorded: Recorded) -> None:
        self.recorded = recorded
        # So far. What several links lead to counts for each.
        self.links = self.bytes = self.chunks = 0

    def group(self, group: Any, path: list[str], above: Attributes) -> dict[str, Any]:
        """`above` has the attributes of the groups around it, which hold for its datasets too."""
        import h5py

        if "pandas_type" in group.attrs:
            raise self.recorded.refusal("is a pandas store; save its table with to_parquet")
        if len(path) > limits.MAX_NESTING:
            raise too_deep(self.recorded.file)
        above = {**above, **_attributes(group)}
        # MATLAB keeps the contents of cells under names that start with #.
        inside = {name: self._linked(group, [*path, name]) for name in group if name[0] != "#"}
        datasets = [it for it in inside.values() if isinstance(it, h5py.Dataset)]
        self.bytes += sum(
            (it.size or 0) * max(it.dtype.itemsize, BYTES_PER_VALUE) for it in datasets
        )
        self.recorded.check_bytes(self.bytes)
        longest = max((it.size or 0 for it in datasets), default=0)
        found: dict[str, Any] = {}
        for name, member in inside.items():
            if isinstance(member, h5py.Dataset):
                # What a group states is about its signals, and not its times or its settings.
                is_signal = (member.size or 0) > min(longest // 10, 16) and member.size > 1
                about = above if is_signal and name.lower() not in CLOCKS else {}
                found[name] = self._dataset(member, [*path, name], about)
            elif isinstance(member, h5py.Group) and (
                its := self.group(member, [*path, name], above)
            ):
                found[name] = its
        return found

    def _linked(self, group: Any, path: list[str]) -> Any:
        import h5py

        self.links += 1
        if self.links > limits.MAX_HDF5_LINKS:
            raise past_limit(self.recorded.file, limits.MAX_HDF5_LINKS, "datasets and groups")
        is_outside = isinstance(group.get(path[-1], getlink=True), h5py.ExternalLink)
        member = None if is_outside else group.get(path[-1])
        if member is None or (
            isinstance(member, h5py.Dataset) and (member.is_virtual or member.external)
        ):
            problem = "is a link to what this file doesn't hold; save it in this one"
            raise self.recorded.refusal(problem, "/".join(path))
        return member

    def _dataset(
        self, dataset: Any, path: list[str], above: Attributes
    ) -> Channel | dict[str, Channel]:
        name, place, about = path[-1], "/".join(path), {**above, **_attributes(dataset)}
        if dataset.shape is None or not dataset.size or about.get("matlabempty"):
            return Channel(name, np.empty(0))
        values = self._written(dataset, place).squeeze()
        if "matlabobjectdecode" in about:
            return Channel(name, np.asarray({}))
        if kind := about.get("matlabclass"):
            # MATLAB writes columns first.
            values = values.T
            if kind == "char":
                rows = ["".join(map(chr, row)) for row in np.atleast_2d(values)]
                values = np.array(rows, dtype=object).squeeze()
        if fields := values.dtype.names:
            if any(key in about for key in (_FACTOR, _OFFSET)):
                raise self.recorded.refusal("has one scale for several fields", place)
            return {field: self._channel(field, values[field], about, place) for field in fields}
        if _has_own_fill(dataset):
            about["fillvalue"] = np.append(about.get("fillvalue", []), dataset.fillvalue)
        return self._channel(name, values, about, place)

    def _written(self, dataset: Any, place: str) -> np.ndarray:
        """Its values. Where none was written the library gives a fill value, by default zero."""
        if dataset.chunks is None:
            is_whole, step = dataset.id.get_storage_size() > 0, 0
        else:
            counts = [
                -(-size // chunk) for size, chunk in zip(dataset.shape, dataset.chunks, strict=True)
            ]
            self.chunks += math.prod(counts)
            if self.chunks > limits.MAX_HDF5_CHUNKS:
                raise past_limit(self.recorded.file, limits.MAX_HDF5_CHUNKS, _TOO_MANY_CHUNKS)
            is_whole = dataset.id.get_num_chunks() == math.prod(counts)
            axis = int(np.argmax(counts))
            step = dataset.chunks[axis] * max(
                1, _CHUNKS_AT_ONCE * counts[axis] // math.prod(counts)
            )
        if not is_whole and not _has_own_fill(dataset):
            problem = "has room for samples that were never written; cut it to what was recorded"
            raise self.recorded.refusal(problem, place)
        if not step:
            return np.asarray(dataset[()])
        starts, before = range(0, dataset.shape[axis], step), (slice(None),) * axis
        return np.concatenate([dataset[*before, start : start + step] for start in starts], axis)

    def _channel(self, name: str, values: np.ndarray, about: Attributes, place: str) -> Channel:
        unit = str(about.get("unit", about.get("units", "")))
        clock = self._clock(values, about, place) if name.lower() not in CLOCKS else None
        if values.dtype.kind not in "iuf":
            return Channel(name, as_text(values), unit, clock)
        self._check_is_understood(about, place)
        fills = [fill for key in about if _FILLS.fullmatch(key) for fill in _numbers(about[key])]
        is_blank = np.isin(
            values, np.array(fills, values.dtype if values.dtype.kind == "f" else float)
        )
        if str(about.get("unsigned")).lower() == "true" and values.dtype.kind == "i":
            values = values.astype(f"u{values.dtype.itemsize}")
        least, most = about.get(
            "validrange", (about.get("validmin", -np.inf), about.get("validmax", np.inf))
        )
        if (((values < least) | (values > most)) & ~is_blank).any():
            problem = "has values outside the range that it calls valid; blank them, or widen it"
            raise self.recorded.refusal(problem, place)
        if _FACTOR in about or _OFFSET in about:
            factor, offset = (
                float(str(about.get(key, usual))) for key, usual in ((_FACTOR, 1), (_OFFSET, 0))
            )
            values = np.asarray((values.astype(float) * factor + offset).round(12))
        return Channel(name, blanked(values, is_blank), unit, clock)

    def _check_is_understood(self, about: Attributes, place: str) -> None:
        for key, value in about.items():
            numbers = _numbers(value)
            if key in (_FACTOR, _OFFSET):
                is_unclear = len(numbers) != 1
            elif _OTHER_FACTOR.fullmatch(key):
                is_unclear = any(number != 1 for number in numbers)
            else:
                is_scale = _OTHER_OFFSET.fullmatch(key) or (
                    _CURVE.fullmatch(key) and len(numbers) < 10
                )
                is_unclear = bool(is_scale) and any(numbers)
            if is_unclear:
                raise self.recorded.refusal(
                    f"has the attribute '{key}', and it is unclear how that applies. Save its "
                    "values scaled and without it, or give one scale_factor and add_offset",
                    place,
                )
            flag = str(value).lower()
            if (key, flag) in _SAYS_INVALID:
                raise self.recorded.refusal(
                    "is marked as not valid; save the file without it", place
                )

    def _clock(self, values: np.ndarray, about: Attributes, place: str) -> np.ndarray | None:
        steps = {key: _seconds_apart(key, str(value).lower()) for key, value in about.items()}
        stated = {key: step for key, step in steps.items() if step is not None}
        if not stated or not values.ndim:
            return None
        # A dataset's own attributes come last.
        key, step = stated.popitem()
        if not 0 < step < math.inf:
            raise self.recorded.refusal(f"its attribute '{key}' isn't a rate or a step", place)
        starts = [number for key in _STARTS for number in _numbers(about.get(key))]
        return sum(starts) + np.arange(max(values.shape)) * step


def _attributes(member: Any) -> dict[str, Any]:
    """By their keys. One that holds a single number or text is that."""
    found = {
        header_key(key): as_text(np.asarray(value).squeeze()) for key, value in member.attrs.items()
    }
    return {key: value[()] for key, value in found.items()}


def _numbers(value: Any) -> list[float]:
    """What an attribute holds of numbers, though it be as text."""
    try:
        return [] if value is None else np.asarray(value, dtype=float).ravel().tolist()
    except (TypeError, ValueError):
        return []


def _seconds_apart(key: str, text: str) -> float | None:
    """The step that an attribute states: None if it is of no such name, NaN if it is unclear."""
    rate, step, amount = _RATE.fullmatch(key), _STEP.fullmatch(key), _AMOUNT.fullmatch(text)
    if not (named := rate or step):
        return None
    if not amount or not (numbers := _numbers(amount[1])) or numbers[0] <= 0:
        return math.nan
    unit = amount[2] or named[1] or ""
    if rate:
        return 1 / (numbers[0] * _HERTZ.get(unit, math.nan))
    return numbers[0] * SECONDS.get(unit or "s", math.nan)


def _has_own_fill(dataset: Any) -> bool:
    """Whether its writer chose a value for what is missing. Zero could as well be a reading."""
    return dataset.dtype.kind in "iuf" and bool(dataset.fillvalue != 0)
