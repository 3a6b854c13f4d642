"""When something happened, as closely as is known."""

import datetime
from dataclasses import dataclass

# The earliest that a test may have been whose log has a date that can't be read.
LONG_AGO = datetime.datetime(1970, 1, 2, tzinfo=datetime.UTC)

_TICK = datetime.timedelta(microseconds=1)


@dataclass(frozen=True)
class Span:
    """The first and last moment at which it may have been, by the clock on the wall."""

    earliest: datetime.datetime
    latest: datetime.datetime
    # Where our own clock took it. Two of those compare across time zones.
    instant: datetime.datetime | None = None

    def before(self, other: "Span") -> bool:
        """Whether it is certain. Of two spans that overlap, neither is before the other."""
        if self.instant and other.instant:
            return self.instant < other.instant
        return self.latest < other.earliest

    def no_later_than(self, recorded: datetime.datetime) -> "Span":
        """Nothing happens after it is recorded, whatever a wrong clock says."""
        if self.earliest > wall(recorded):
            return between(recorded, recorded)
        return Span(self.earliest, min(self.latest, wall(recorded)))


def wall(moment: datetime.datetime) -> datetime.datetime:
    return moment.replace(tzinfo=None)


def between(first: datetime.datetime, last: datetime.datetime) -> Span:
    return Span(wall(first), wall(last), first if first == last else None)


def stated(day: datetime.date, time: datetime.time | None) -> Span:
    """A day alone means any time in it, and 09:10 any second of that minute."""
    start = datetime.datetime.combine(day, time or datetime.time(), tzinfo=None)
    seconds = 86_400 if time is None else 1 if time.second else 60
    return Span(start, start + (datetime.timedelta(seconds=seconds) - _TICK))


def time_text(day: datetime.date, time: datetime.time | None) -> str:
    if time is None:
        return day.isoformat()
    return f"{day} {time.isoformat('seconds' if time.second else 'minutes')}"
