"""The file, or the files, of one log: what a receipt says of them."""

import datetime
import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from faultgraph_rules.wiring.record.filing import Receipt
from faultgraph_rules.wiring.record.times import time_text
from faultgraph_schema.wording import readable

_CHUNK_BYTES = 1 << 20
_TEXTS = (".csv", ".tsv", ".txt", ".log")


class LogFiles:
    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths, self.names = paths, [readable(path.name) for path in paths]
        statuses = [path.stat() for path in paths]
        self.size = sum(status.st_size for status in statuses)
        last_written = max(status.st_mtime_ns for status in statuses) / 1e9
        self.written = datetime.datetime.fromtimestamp(last_written, datetime.UTC)
        self._start = cache(self._read_start)

    def begins_with(self, earlier: Receipt) -> bool:
        size = earlier.size
        return size is not None and size <= self.size and self._start(size)[0] == earlier.sha256

    def receipt(
        self,
        serial: str | None,
        run: str,
        day: datetime.date | None,
        time: datetime.time | None,
        header: Mapping[str, str] | None = None,
    ) -> Receipt:
        sha256, ends_in_mid_line = self._start(self.size)
        when = time_text(day, time) if day else None
        said = json.dumps(header or {})
        return Receipt(serial, run, when, said, self.written, self.size, sha256, ends_in_mid_line)

    def _read_start(self, size: int) -> tuple[str, bool]:
        """The checksum of that many bytes, and whether they are a text that stops in mid-line."""
        content, last = hashlib.sha256(), b""
        for path in self.paths:
            with path.open("rb") as stream:
                while chunk := stream.read(min(size, _CHUNK_BYTES)):
                    content.update(chunk)
                    size, last = size - len(chunk), chunk
        is_text = self.paths[-1].suffix.lower() in _TEXTS
        return content.hexdigest(), is_text and not last.rstrip(b"\0").endswith((b"\n", b"\r"))
