"""A backup on disk: gzipped JSON lines, the same for a private server and a cluster.

The first line gives the store's format version. Each further line holds a batch of nodes
(`[labels, properties]`) or of relationships (`[source, target, type, properties]`, with nodes
numbered in the order of the file). The last line counts both.
"""

import base64
import datetime
import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TextIO

import pytz
from neo4j import spatial, time

from faultgraph_cypher.migrations import refuse_newer
from faultgraph_schema.errors import InputError

NODES, RELATIONSHIPS = "nodes", "relationships"

# Far above what a batch takes, so that no damaged or foreign file can fill the memory.
_MOST_LINE_CHARACTERS = 500_000_000
_PLAIN = {str, int, float, bool}
_TIMES = {kind.__name__: kind for kind in (time.Date, time.Time, time.DateTime, time.Duration)}
_POINTS = {kind.__name__: kind for kind in (spatial.CartesianPoint, spatial.WGS84Point)}


def write_line(stream: TextIO, kind: str, content: Any) -> None:
    stream.write(json.dumps([kind, content], separators=(",", ":")) + "\n")


def packed(properties: dict[str, Any]) -> dict[str, Any]:
    if _PLAIN.issuperset(map(type, properties.values())):
        return properties
    return {name: _pack(value) for name, value in properties.items()}


def unpacked(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: _unpack(value) for name, value in properties.items()}


def _pack(value: Any) -> Any:
    """No property is a map, so a map can stand for what JSON lacks."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, list):
        return list(map(_pack, value))
    if isinstance(value, bytes | bytearray):
        return {"bytes": base64.b64encode(value).decode()}
    zone = getattr(getattr(value, "tzinfo", None), "zone", None)
    if isinstance(value, time.DateTime) and zone not in (None, "UTC"):
        return {"zoned": [value.as_timezone(pytz.utc).iso_format(), zone]}
    return {
        type(value).__name__: list(value)
        if isinstance(value, spatial.Point)
        else value.iso_format()
    }


def _unpack(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_unpack, value))
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "bytes":
        return base64.b64decode(content)
    if kind == "zoned":
        return time.DateTime.from_iso_format(content[0]).as_timezone(pytz.timezone(content[1]))
    if kind in _POINTS:
        return _POINTS[kind](content)
    moment = _TIMES[kind].from_iso_format(content)
    # The driver would send pytz's UTC as a named zone, and it was a plain offset.
    if isinstance(moment, time.DateTime) and moment.tzinfo is pytz.utc:
        return moment.replace(tzinfo=datetime.UTC)
    return moment


def read_lines(path: Path) -> Iterator[tuple[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        while line := stream.readline(_MOST_LINE_CHARACTERS):
            kind, content = json.loads(line)
            yield kind, content


def is_backup(path: Path) -> bool:
    """By how it begins, so a backup that was cut short is one too."""
    with suppress(gzip.BadGzipFile, zlib.error, EOFError), gzip.open(path) as stream:
        return stream.read(13) == b'["faultgraph"'
    return False


def verify(path: Path) -> tuple[int, dict[str, int], int]:
    """Read all of the file, and return its format version, its counts and its properties' count."""
    counts, promised, properties = {NODES: 0, RELATIONSHIPS: 0}, None, 0
    try:
        lines = read_lines(path)
        version = dict([next(lines)])["faultgraph"]
        refuse_newer(version, str(path))
        for kind, content in lines:
            if kind == "end":
                promised = content
            else:
                counts[kind] += len(content)
                properties += sum(len(row[-1]) for row in content)
        if promised != counts:
            raise EOFError
    except (
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        StopIteration,
        ValueError,
        LookupError,
        TypeError,
    ) as error:
        raise InputError(
            "this isn't a whole Faultgraph backup. Nothing was changed.", file=str(path)
        ) from error
    return version, counts, properties
