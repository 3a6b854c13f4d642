"""Users' columns become node properties under their own names, wherever those are free."""

from collections.abc import Iterable

_OURS = frozenset({"key", "name", "locked", "moment", "subsystem", "time", "label", "rows"})


def property_names(columns: Iterable[str]) -> list[str]:
    """A name that the graph itself uses gets an underscore: a column `key` is stored as `key_`."""
    return [name + "_" if name.rstrip("_") in _OURS else name for name in columns]


def column_name(name: str) -> str | None:
    """The column that a property came from, or None for one of the graph's own."""
    if name.rstrip("_") not in _OURS:
        return name
    return None if name in _OURS else name[:-1]
