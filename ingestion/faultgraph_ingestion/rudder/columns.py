"""Which of a file's columns belong to which subsystem."""

from fnmatch import fnmatchcase

from faultgraph_ingestion.tables import Table, split_unit
from faultgraph_schema.rudder.limits import MAX_PARAMETERS
from faultgraph_schema.rudder.rig import RigDescription, Signals, layout_of


def match_signals(description: RigDescription, table: Table) -> Signals:
    """Expand the names and patterns. A pattern never takes the label or its like."""
    special = {table.find(name) for name in (*description.bookkeeping, *description.conditions)}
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

    exact = [column for column in columns if fnmatchcase(column, pattern)]
    return exact or [column for column in columns if fnmatchcase(loose(column), loose(pattern))]


def find_signal(table: Table, name: str) -> str:
    """A later file's column for a settled name, unless its header gives another unit."""
    bare, unit = split_unit(name)
    column = table.find(name, bare) or table.require(name)
    given = split_unit(column)[1]
    if unit and given and unit != given:
        raise table.error(f"is in {given}, but this rig's runs are in {unit}", column=column)
    return column
