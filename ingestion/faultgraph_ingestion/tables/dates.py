"""When a table was recorded, from the `key: value` lines above its header."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from faultgraph_ingestion.tables.headers import header_key, split_unit
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.times import parse_moment
from faultgraph_schema.errors import FaultgraphError

_KEYS = {
    "date": r"(?:test|run|start)?(?:date|datetime|dateandtime|timestamp)|tested(?:on|at)?|started"
    r"|datum",
    "time": r"(?:test|run|start)?time|uhrzeit|zeit",
}
_ZONES = ("timezone", "tz", "utcoffset")
_DURATION = re.compile(r"(?:[\d.,]+ ?(?:ms|s|secs?|seconds|mins?|minutes) ?)+|\d{1,3}(?:[.,]\d)? ")


@dataclass
class Stated:
    date: datetime.date | None = None
    time: datetime.time | None = None
    # Why the "date" or the "time" that is given isn't used.
    problems: dict[str, str] = field(default_factory=dict)


def tells_when(key: str) -> str | None:
    """Whether a key or a header is that of a "date" or a "time"."""
    name = header_key(split_unit(key)[0])
    return next((what for what, form in _KEYS.items() if re.fullmatch(form, name)), None)


def stated_moment(details: Mapping[str, str]) -> Stated:
    stated, given = Stated(), dict[str, tuple[str, str]]()
    zone = next((text for key, text in details.items() if header_key(key) in _ZONES), "")
    for key, text in details.items():
        unit = split_unit(key)[1] or ""
        is_moment = text.lower() not in MISSING and not _DURATION.fullmatch(f"{text} {unit}")
        if is_moment and (what := tells_when(key)):
            # As in `Time (UTC)`.
            given.setdefault(what, (text, unit if unit.startswith(("UTC", "GMT")) else zone))
    for what, (text, zone) in sorted(given.items()):
        try:
            date, time = parse_moment(text)
            if time is not None and zone and not time.tzinfo:
                time = parse_moment(f"{time} {zone}")[1]
        except FaultgraphError as error:
            stated.problems[what] = error.message
            continue
        stated.date = stated.date or date
        # A date may be written with midnight, and its time beside it.
        if time is not None and stated.time in (None, datetime.time()):
            stated.time = time
    return stated
