"""When something happened, as closely as is known."""

import datetime
from dataclasses import dataclass

# The earliest that a test may have been, where nothing says when it was.
LONG_AGO = datetime.datetime(1970, 1, 2, tzinfo=datetime.UTC)

_TICK = datetime.timedelta(microseconds=1)
_FIRST_DAY, _LAST_DAY = datetime.date(1970, 1, 4), datetime.date(9000, 1, 1)


@dataclass(frozen=True)
class Span:
    """The first and the last instant at which it may have been."""

    earliest: datetime.datetime
    latest: datetime.datetime

    def before(self, other: "Span") -> bool:
        """Whether it is certain. Of two spans that overlap, neither is before the other."""
        return self.latest < other.earliest

    def until(self, recorded: datetime.datetime) -> "Span":
        """Nothing happens after it is recorded."""
        return Span(self.earliest, min(self.latest, recorded))


def instant(moment: datetime.datetime) -> Span:
    return Span(moment, moment)


def stated(day: datetime.date, time: datetime.time | None, zone: datetime.tzinfo) -> Span:
    """A day alone means any time in it, and 09:10 any second of that minute.

    A time with no offset is in that zone. In the hour that autumn repeats, it may be either.
    """
    clock = time or datetime.time()
    start = datetime.datetime.combine(min(max(day, _FIRST_DAY), _LAST_DAY), clock)
    seconds = 86_400 if time is None else 1 if time.second else 60
    instants = [
        moment.replace(tzinfo=clock.tzinfo or zone, fold=fold).astimezone(datetime.UTC)
        for moment in (start, start + datetime.timedelta(seconds=seconds) - _TICK)
        for fold in (0, 1)
    ]
    return Span(min(instants), max(instants))


def time_text(day: datetime.date, time: datetime.time | None) -> str:
    if time is None:
        return day.isoformat()
    return f"{day} {time.isoformat('seconds' if time.second else 'minutes')}"
