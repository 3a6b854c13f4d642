"""A backup on disk: gzipped JSON lines, the same for a private server and a cluster.

The first line gives the store's format version. Each further line holds a batch of nodes
(`[labels, properties]`) or of relationships (`[source, target, type, properties]`, with nodes
numbered in the order of the file). The last line counts both.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from neo4j import spatial, time

from faultgraph_cypher.migrations import refuse_newer
from faultgraph_schema.errors import InputError

NODES, RELATIONSHIPS = "nodes", "relationships"

# Far above what a batch takes, so that no damaged or foreign file can fill the memory.
_MOST_LINE_CHARACTERS = 500_000_000
_TIMES = {kind.__name__: kind for kind in (time.Date, time.Time, time.DateTime, time.Duration)}
_POINTS = {kind.__name__: kind for kind in (spatial.CartesianPoint, spatial.WGS84Point)}


def write_line(stream: TextIO, kind: str, content: Any) -> None:
    stream.write(json.dumps([kind, content], separators=(",", ":")) + "\n")


def packed(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: _pack(value) for name, value in properties.items()}


def unpacked(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: _unpack(value) for name, value in properties.items()}


def _pack(value: Any) -> Any:
    """No property is a map, so a map can stand for what JSON lacks."""
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return list(map(_pack, value))
    if isinstance(value, bytes | bytearray):
        return {"bytes": base64.b64encode(value).decode()}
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
    return _POINTS[kind](content) if kind in _POINTS else _TIMES[kind].from_iso_format(content)


def read_lines(path: Path) -> Iterator[tuple[str, Any]]:
    with gzip.open(path, "rt", encoding="utf-8") as stream:
        while line := stream.readline(_MOST_LINE_CHARACTERS):
            kind, content = json.loads(line)
            yield kind, content


def verify(path: Path) -> tuple[int, dict[str, int]]:
    """Read all of the file, and return its format version and its counts."""
    counts, promised = {NODES: 0, RELATIONSHIPS: 0}, None
    try:
        lines = read_lines(path)
        version = dict([next(lines)])["faultgraph"]
        refuse_newer(version, str(path))
        for kind, content in lines:
            if kind == "end":
                promised = content
            else:
                counts[kind] += len(content)
        if promised != counts:
            raise EOFError
    except (
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        StopIteration,
        ValueError,
        KeyError,
        TypeError,
    ) as error:
        raise InputError(
            "this isn't a whole Faultgraph backup. Nothing was changed.", file=str(path)
        ) from error
    return version, counts
