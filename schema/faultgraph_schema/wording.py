"""Wording that every package's messages share."""

from collections.abc import Iterable


def some(things: Iterable[object], most: int = 5) -> str:
    """The first few of a list, and how many more there are: `a, b, c and 2 more`."""
    words = [str(thing) for thing in things]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def readable(text: str) -> str:
    """A file's name may hold bytes that are no text, which nothing can store or print."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")
