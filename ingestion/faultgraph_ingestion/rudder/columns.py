"""Which of a file's columns belong to which subsystem."""

import re
from fnmatch import fnmatchcase

from faultgraph_ingestion.tables import Table, split_unit
from faultgraph_schema.rudder.rig import MAX_PARAMETERS, RigDescription, Signals, layout_of


def match_signals(description: RigDescription, table: Table) -> Signals:
    """Expand the names and patterns. A pattern never takes the label or its like."""
    special = {table.find(name) for name in (*description.bookkeeping, *description.conditions)}
    special |= {c for name in description.conditions for c in _matching(name, table.columns)}
    answers = {table.find(n) for n in (description.label, description.run, description.unit) if n}
    owners: dict[str, str] = {}
    for subsystem, patterns in description.subsystems.items():
        for pattern in patterns:
            if pattern in table.columns or not set(pattern) & set("*?["):
                columns = [table.require(pattern)]
            else:
                columns = _matching(pattern, [c for c in table.columns if c not in special])
            if not columns:
                raise table.error(
                    f"no column matches '{pattern}' of the subsystem '{subsystem}'. "
                    f"The header has: {table.list_columns()}",
                    table.header_row,
                )
            for column in columns:
                table.require(table.repeats.get(column, column))
                if column in answers:
                    raise table.error("is the label, run or unit, not a parameter", column=column)
                if owners.setdefault(column, subsystem) != subsystem:
                    problem = f"belongs to both '{owners[column]}' and '{subsystem}' in rig.toml"
                    raise table.error(problem, column=column)
    signals = {
        subsystem: [column for column, owner in owners.items() if owner == subsystem]
        for subsystem in description.subsystems
    }
    if len(layout_of(description, signals).parameters) > MAX_PARAMETERS:
        raise table.error(f"gives more than the limit of {MAX_PARAMETERS:,} parameters")
    return signals


def _matching(pattern: str, columns: list[str]) -> list[str]:
    """As written or, where that finds nothing, whatever the letter case and the spacing."""

    def loose(text: str) -> str:
        return text.casefold().replace(" ", "_")

    spellings = {column: (column, split_unit(column)[0]) for column in columns}
    exact = [c for c, its in spellings.items() if any(fnmatchcase(it, pattern) for it in its)]
    return exact or [
        c
        for c, its in spellings.items()
        if any(fnmatchcase(loose(it), loose(pattern)) for it in its)
    ]


def find_signals(table: Table, description: RigDescription, signals: Signals) -> dict[str, str]:
    """Some recorders put a file's number in its channels' names: `T11_in`, then `T12_in`.

    Where a pattern finds none of its settled names, it takes those that differ only by a number.
    """
    settled = [name for names in signals.values() for name in names]
    renumbered: dict[str, str] = {}
    for pattern in (it for patterns in description.subsystems.values() for it in patterns):
        names = _matching(pattern, settled) if "*" in pattern or "?" in pattern else []
        if any(table.matching(split_unit(name)[0]) for name in names):
            continue
        found = [column for column in _matching(pattern, table.columns) if column not in settled]
        for name in names:
            alike = [it for it in found if _without_number(it) == _without_number(name)]
            renumbered |= {name: alike[0]} if len(alike) == 1 else {}
    return {name: renumbered.get(name) or find_signal(table, name) for name in settled}


def _without_number(name: str) -> str:
    return re.sub(r"\d+", "#", name, count=1)


def find_signal(table: Table, name: str) -> str:
    """A later file's column for a settled name, unless its header gives another unit."""
    bare, unit = split_unit(name)
    by_pattern = _matching(name, table.columns) if "*" in name else []
    column = (
        by_pattern[0] if len(by_pattern) == 1 else table.find(name, bare) or table.require(name)
    )
    given = split_unit(column)[1]
    if unit and given and unit != given:
        raise table.error(f"is in {given}, but this rig's runs are in {unit}", column=column)
    return column
