"""National Instruments' TDMS files."""

import datetime
import io
import re
import struct
from typing import Any

import numpy as np

from faultgraph_ingestion.rudder.formats.channels import (
    BYTES_PER_VALUE,
    Channel,
    Parts,
    Recorded,
    RecordedTable,
    in_rows,
    runs_or_one,
)

_LEAD_IN_BYTES, _IS_BIG_ENDIAN = 28, 64
_OF_SAMPLES = re.compile(r"wf_start_time|wf_increment|unit_string|NI_Scal.*")
# LabVIEW writes the start of 1904 where a time is only relative.
_EARLIEST = np.datetime64("1971-01-01")


def read(recorded: Recorded) -> Parts:
    from nptdms import TdmsFile

    _check_is_whole(recorded)
    _check_is_one_recording(recorded)
    with TdmsFile.open(io.BytesIO(recorded.content)) as file:
        stored = {group: [it for it in group.channels() if len(it)] for group in file.groups()}
        recorded.check_bytes(
            sum(len(it) for its in stored.values() for it in its) * BYTES_PER_VALUE
        )
        starts = {
            group.name: min(filter(None, map(_start, its)), default=None)
            for group, its in stored.items()
            if its
        }
        are_runs = len({frozenset(it.name for it in its) for its in stored.values() if its}) == 1
        first = min(filter(None, starts.values()), default=None)
        groups = {
            group.name: [
                _channel(it, (group, file), starts[group.name] if are_runs else first, recorded)
                for it in its
            ]
            for group, its in stored.items()
            if its
        }
    return {
        name: RecordedTable(in_rows(channels, recorded), starts[name] if are_runs else first)
        for name, channels in runs_or_one(groups, "/").items()
    }


def _check_is_whole(recorded: Recorded) -> None:
    """npTDMS reads what it can of a cut file. Each segment says how long it is."""
    content, position = recorded.content, 0
    while content[position : position + 4] == b"TDSm" and position + _LEAD_IN_BYTES <= len(content):
        order = ">" if content[position + 4] & _IS_BIG_ENDIAN else "<"
        position += _LEAD_IN_BYTES + struct.unpack_from(f"{order}Q", content, position + 12)[0]
    if position and position != len(content):
        raise recorded.cut_short("its last segment isn't whole")


def _check_is_one_recording(recorded: Recorded) -> None:
    """npTDMS keeps only the last value of a property, and applies it to all of a channel."""
    from nptdms.reader import TdmsReader

    stated: dict[tuple[str, str], Any] = {}

    class Comparing(TdmsReader):
        def _update_object_properties(self, of_segment: Any, *more: Any) -> None:
            for path, properties in (of_segment or {}).items():
                for name, value in properties:
                    if _OF_SAMPLES.fullmatch(name) and stated.setdefault(
                        (path, name), repr(value)
                    ) != repr(value):
                        raise recorded.refusal(
                            f"its '{name}' changes partway, as when a later recording is "
                            "appended; save each recording to a file or a group of its own",
                            path.replace("'", "").lstrip("/"),
                        )
            super()._update_object_properties(of_segment, *more)

    Comparing(io.BytesIO(recorded.content)).read_metadata()


def _start(channel: Any) -> datetime.datetime | None:
    start = channel.properties.get("wf_start_time")
    if not isinstance(start, np.datetime64) or start < _EARLIEST:
        return None
    return start.astype("M8[us]").item().replace(tzinfo=datetime.UTC)


def _channel(
    channel: Any, owners: tuple[Any, Any], first: datetime.datetime | None, recorded: Recorded
) -> Channel:
    from nptdms.scaling import get_scaling

    about, clock = channel.properties, None
    levels = [about, *(owner.properties for owner in owners)]
    if any(map(_asks_for_a_scale, levels)) and get_scaling(*levels) is None:
        problem = "has a scale that can't be applied; save it with its values scaled"
        raise recorded.refusal(problem, channel.name)
    if about.get("wf_increment"):
        start = _start(channel)
        delay = (start - first).total_seconds() if start and first else 0
        clock = np.arange(len(channel)) * about["wf_increment"]
        clock = clock + about.get("wf_start_offset", 0) + delay
    return Channel(channel.name, channel[:], str(about.get("unit_string", "")), clock)


def _asks_for_a_scale(about: dict[str, Any]) -> bool:
    is_given = any(key.startswith("NI_Scale[") for key in about)
    is_done = about.get("NI_Scaling_Status") == "scaled" or about.get("NI_Number_Of_Scales") == 0
    return is_given and not is_done
