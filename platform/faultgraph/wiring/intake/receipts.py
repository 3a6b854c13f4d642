"""Whether a log is one that has been taken before, whatever a person has since done to its run."""

import datetime
import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from pathlib import Path

import pandas as pd

from faultgraph_cypher.wiring.receipts import Filed, Receipt
from faultgraph_ingestion.tables.files import cannot_open
from faultgraph_rules.wiring.rows import as_rows, by_reading
from faultgraph_schema.times import time_text
from faultgraph_schema.wiring.tables import FAIL, UNLISTED
from faultgraph_schema.wording import readable

_CHUNK_BYTES = 1 << 20
_TEXTS = (".csv", ".tsv", ".txt", ".log")
_VALUES = ["node", "other", "ohms", "qualifier"]


class Filing(StrEnum):
    NEW = "new"
    STORED = "stored already"
    GROWN = "has grown"
    REPLACES = "replaces"
    SET_ASIDE = "set aside"


@dataclass(frozen=True)
class Log:
    """A run that is coming in, with its serial's receipts, newest first."""

    receipt: Receipt
    earlier: Sequence[Filed]
    # Whether its file begins with the bytes of that receipt's.
    begins_with: Callable[[Receipt], bool]
    # The user has said that it is a run of its own, by naming it or what it retests.
    deliberate: bool = False
    unattended: bool = False
    # The same log may be stored under another serial.
    serial_in_question: bool = False

    def same_log(self, *, has_failures: bool) -> Filed | None:
        return next((one for one in self.earlier if self._is(one, has_failures)), None)

    def _is(self, filed: Filed, has_failures: bool) -> bool:
        old, new = filed.receipt, self.receipt
        if (old.digest, old.header) != (new.digest, new.header) or not self._same_time(old):
            return False
        if old.place != new.place and (not (new.timed and new.serial) or self.begins_with(old)):
            return False  # another run of the same file
        if new.timed:
            return True
        # With no time of day, a new test may read just as an old one did.
        same_name, same_writing = old.run == new.run, old.written == new.written
        if self.unattended:
            return same_writing or filed is self._last_of_its_name()
        failed_again = has_failures and filed.worked_on_since and not same_writing
        a_copy = same_name or (bool(new.serial) and not self.deliberate)
        return a_copy and not (failed_again or filed.outdated)

    def same_test(self) -> Filed | None:
        """The test that this may be more of: one of its name, or of its very time."""
        new = self.receipt
        alike = [
            filed
            for filed in self.earlier
            if not filed.outdated
            and self._same_time(filed.receipt)
            and (
                filed.receipt.run == new.run
                or (new.timed and new.serial and filed.receipt.place == new.place)
            )
        ]
        return max(alike, key=lambda filed: self.surely_is(filed.receipt), default=None)

    def surely_is(self, old: Receipt) -> bool:
        return self.begins_with(old) or (self.receipt.timed and old.run == self.receipt.run)

    def has_grown_from(self, old: Receipt, before: pd.DataFrame, now: pd.DataFrame) -> bool:
        """It says all that the stored readings do, and more. No failure is lost by growing."""
        longer = self.begins_with(old) and old.size != self.receipt.size
        if longer and old.ends_in_mid_line:
            return True
        was, has = (rows.loc[rows["qualifier"] != UNLISTED, _VALUES] for rows in (before, now))
        kept = was.merge(has.drop_duplicates(), how="left", indicator=True)["_merge"].eq("both")
        # A log that an earlier release read gains what that release didn't keep of it.
        more = longer or len(has) > len(was) or old.sha256 is None
        failed_before, failed_now = (
            set(by_reading(as_rows(r[r["result"] == FAIL]))) for r in (before, now)
        )
        return bool(more and kept.all() and failed_before <= failed_now)

    def _same_time(self, old: Receipt) -> bool:
        unknown = old.when is None and old.sha256 is None
        return unknown or (old.when or "").startswith(self.receipt.when or "")

    def _last_of_its_name(self) -> Filed | None:
        return next((one for one in self.earlier if one.receipt.run == self.receipt.run), None)


def stores_unread(unread: Receipt, stored: Receipt) -> bool:
    """Whether a run that is now stored is the one that couldn't be read.

    A later test under the same file name is not, where both say when they were made.
    """
    if unread.sha256 == stored.sha256:
        return True
    same_time = unread.when is None or unread.when == stored.when
    return (
        unread.serial == stored.serial
        and same_time
        and (unread.run == stored.run or (unread.timed and unread.place == stored.place))
    )


class LogFiles:
    """The file, or the files, of one log, from which its receipts are made."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths, self.names = paths, [readable(path.name) for path in paths]
        try:
            statuses = [path.stat() for path in paths]
        except OSError as error:
            raise cannot_open(error, str(error.filename)) from error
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
