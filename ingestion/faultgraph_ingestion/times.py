"""Dates and times as testers and people write them. Text is understood whole, or not at all."""

import datetime
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd
from dateutil import parser

from faultgraph_ingestion.tables.headers import header_key, split_unit
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_schema.errors import FaultgraphError

_LONGEST = 100
# The parser takes what the text lacks from a default. Two defaults show what that is.
_DEFAULTS = (datetime.datetime(2000, 1, 1, 0), datetime.datetime(2004, 3, 2, 1))
_YEAR_FIRST = re.compile(r"\d{4}[-/.]\d|\d{8}")
# Nobody who writes 04.03.2026 puts the month first.
_DAY_FIRST = re.compile(r"\b\d\d?\.\d\d?\.\d\d")
# The parser reads UTC+1 and CET+1 as POSIX does, an hour behind.
_BEFORE_OFFSET = re.compile(r"(?<![A-Za-z-])(UTC|GMT|[A-Z]{1,3}[TZ]) ?(?=([-+]\d\d?)(?::?\d\d)?$)")
# In 26/03/04, the year may be first or last.
_NO_CENTURY = re.compile(r"(?<![\d/-])(\d\d?)([-/])(\d\d?)\2(\d\d?)(?![\d/-])")
# As in a file's name: 2026-03-04_14-30-05.
_CLOCK_WITH_DASHES = re.compile(r"(?<=\d{4}-\d\d-\d\d)[ _T](\d\d)[-_](\d\d)[-_](\d\d)")
# Seconds since 1970, from 2001 to 2033.
_EPOCH = re.compile(r"1\d{9}(?:\.\d*)?")
# Days since 1900, as a spreadsheet saves a date that has lost its format: from 2009 to 2036.
_SPREADSHEET_DAYS = re.compile(r"4\d{4}([.,]\d+)?")
_EARLIEST_YEAR = 1990
_MONTH = re.compile(r"\d{4}[-/]\d\d?|(?:\d\d?[-/]|[A-Za-z]{3,9} )\d{4}")
# Hours ahead of UTC. A name such as CST or IST stands for several zones.
_ZONES = {"CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EST": -5, "EDT": -4, "MDT": -6, "PST": -8, "PDT": -7}
_CLOCK = re.compile(r"(?i)\d:\d|\d ?[ap]\.?m|\dh\d|T\d{4}|\d{8} ?\d{4}")

# The keys of the lines above a table that say when it was recorded.
_KEYS = {
    "date": r"(?:test|run|start)?(?:date|datetime|dateandtime|timestamp)|tested(?:on|at)?|started"
    r"|datum",
    "time": r"(?:test|run|start)?time|uhrzeit|zeit",
}
_ZONE_KEYS = ("timezone", "tz", "utcoffset")
_DURATION = re.compile(r"(?:[\d.,]+ ?(?:ms|s|secs?|seconds|mins?|minutes) ?)+|\d{1,3}(?:[.,]\d)? ")


@lru_cache(maxsize=1000)
def parse_moment(text: str) -> tuple[datetime.date | None, datetime.time | None]:
    """The date and the time of day, where the text gives them. An offset stays with the time."""
    moments = _possible_moments(text)
    if len(moments) > 1:
        part = "year" if len({day and day.year for day, _ in moments}) > 1 else "month"
        raise FaultgraphError(f"'{text}' could have its day or its {part} first")
    return moments.pop()


def possible_days(text: str) -> list[datetime.date]:
    """Each day that a text could mean, though it be in the future. A month means its last day."""
    if month := _MONTH.fullmatch(text):
        with suppress(ValueError):
            return [pd.Period(month[0], "M").end_time.date()]
    with suppress(FaultgraphError):
        return [day for day, _ in _possible_moments(text, years_ahead=10) if day]
    return []


def _possible_moments(
    text: str, years_ahead: int = 1
) -> set[tuple[datetime.date | None, datetime.time | None]]:
    plain = " ".join(unicodedata.normalize("NFKC", text[: _LONGEST + 1]).split())
    if _EPOCH.fullmatch(plain):
        plain = datetime.datetime.fromtimestamp(int(float(plain)), datetime.UTC).isoformat()
    elif days := _SPREADSHEET_DAYS.fullmatch(plain):
        seconds = round(float(plain.replace(",", ".")) * 86_400)
        moment = datetime.datetime(1899, 12, 30) + datetime.timedelta(seconds=seconds)
        plain = str(moment if days[1] else moment.date())
    plain = _CLOCK_WITH_DASHES.sub(r" \1:\2:\3", plain)
    try:
        plain = _BEFORE_OFFSET.sub(_without_name, plain)
        moments = {
            _parse(written, day_first)
            for written in _with_centuries(plain, years_ahead)
            for day_first in _orders(written)
        }
    except (ValueError, OverflowError) as error:
        problem = f"'{text[:_LONGEST]}' isn't a date or time such as 2026-03-04 14:30"
        raise FaultgraphError(problem) from error
    return moments


def _orders(text: str) -> list[bool]:
    """Whether the day may be first, and whether the month may."""
    if _YEAR_FIRST.search(text):
        return [False]
    return [True] if _DAY_FIRST.search(text) else [False, True]


def _without_name(zone: re.Match[str]) -> str:
    if _ZONES.get(zone[1], int(zone[2])) != int(zone[2]):
        raise ValueError("the zone has another offset")
    return ""


def _with_centuries(text: str, years_ahead: int) -> list[str]:
    """Each plausible way to write a date such as 26/03/04 in full."""
    if not (short := _NO_CENTURY.search(text)):
        return [text]
    one, _, two, three = short.groups()
    days = set()
    for year, month, day in ((one, two, three), (three, two, one), (three, one, two)):
        with suppress(ValueError):
            days.add(datetime.datetime.strptime(f"{year} {month} {day}", "%y %m %d").date())
    years = range(_EARLIEST_YEAR, datetime.date.today().year + years_ahead + 1)
    if not (plausible := [day for day in days if day.year in years]):
        raise ValueError("no such day")
    return [text.replace(short[0], day.isoformat()) for day in plausible]


def _parse(text: str, day_first: bool) -> tuple[datetime.date | None, datetime.time | None]:
    if len(text) > _LONGEST:
        raise ValueError("too long")
    one, two = (
        parser.parse(text, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in _DEFAULTS
    )
    has_date, has_time = one.date() == two.date(), one.hour == two.hour
    lacks_date = (one.date(), two.date()) == tuple(default.date() for default in _DEFAULTS)
    if not (has_date or (lacks_date and has_time)) or (has_time and not _CLOCK.search(text)):
        raise ValueError("only a part is given")
    time = one.timetz().replace(microsecond=0)
    return one.date() if has_date else None, time if has_time else None


def _zone(name: str | None, seconds: int | None) -> datetime.tzinfo | None:
    if seconds is not None:
        return datetime.timezone(datetime.timedelta(seconds=seconds))
    if name and name not in _ZONES:
        raise ValueError("no known zone")
    return datetime.timezone(datetime.timedelta(hours=_ZONES[name])) if name else None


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
    zone = next((text for key, text in details.items() if header_key(key) in _ZONE_KEYS), "")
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
