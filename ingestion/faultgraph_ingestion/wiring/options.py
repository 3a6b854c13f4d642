"""What a user says about files that don't explain themselves."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from faultgraph_ingestion.tables import Table
from faultgraph_ingestion.tables.workbooks.sheet import READ, SKIP, MarkedRows
from faultgraph_ingestion.wiring.cells.column_names import ALL_COLUMNS
from faultgraph_ingestion.wiring.cells.columns import AIRCRAFT, IGNORE, is_ignored
from faultgraph_ingestion.wiring.cells.values import METRES, named_ohms
from faultgraph_schema.errors import FaultgraphError, Remedy

UNIT_NAMES = ("resistance", "insulation", "value", "position", "length")


def ignoring(name: str) -> Remedy:
    return Remedy(f"If '{name}' holds no result or limit, say so", "column", f'"{IGNORE}={name}"')


@dataclass(frozen=True)
class ReadOptions:
    # Our column name -> the file's header. One that a file lacks isn't used for that file.
    columns: Mapping[str, str] = field(default_factory=dict)
    # One of UNIT_NAMES -> the unit of bare numbers. A unit in the file wins.
    units: Mapping[str, str] = field(default_factory=dict)
    # What a log doesn't list has passed.
    failures_only: bool = False
    # Whether to "read" or "skip" such rows of a workbook. With None, it is refused if it has any.
    hidden_rows: str | None = None
    struck_rows: str | None = None
    # Those of `columns` that were given for earlier files, and not for these.
    remembered: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for ours, theirs in self.columns.items():
            if ours not in (*ALL_COLUMNS, IGNORE, AIRCRAFT):
                raise FaultgraphError(
                    f"'{ours}' in '{ours}={theirs}' isn't one of our columns, which are: "
                    + ", ".join(ALL_COLUMNS),
                    Remedy("Put ours first", "column", "OURS=THEIRS"),
                )
        for name, unit in self.units.items():
            if name not in UNIT_NAMES:
                raise FaultgraphError(
                    f"'{name}' in '{name}={unit}' isn't one of {', '.join(UNIT_NAMES)}",
                    Remedy("Say what is in that unit", "unit", f"resistance={unit}"),
                )
            if name not in ("position", "length"):
                named_ohms(unit)
            elif unit.lower() not in METRES:
                raise FaultgraphError(
                    f"'{unit}' isn't a unit of length",
                    Remedy(f"Use one of {', '.join(METRES)}", "unit", f"{name}=mm"),
                )
        for choice in (self.hidden_rows, self.struck_rows):
            if choice not in (None, READ, SKIP):
                raise FaultgraphError(f"'{choice}' isn't what to do with rows: {READ} or {SKIP}")

    @property
    def marked_rows(self) -> MarkedRows:
        return MarkedRows(self.hidden_rows, self.struck_rows)

    def chooses(self, ours: str, table: Table) -> bool:
        """Whether the user's mapping of a column applies to this table."""
        return ours in self.columns and bool(table.matching(self.columns[ours]))

    def overrules(self, ours: str, table: Table) -> bool:
        """Whether the user chose a column over its rivals, having this file in mind."""
        return ours not in self.remembered and self.chooses(ours, table)

    def ignores(self, name: str) -> bool:
        return is_ignored(name, self.columns)


DEFAULT_OPTIONS = ReadOptions()
