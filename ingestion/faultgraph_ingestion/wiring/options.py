"""What a user says about files that don't explain themselves."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from faultgraph_ingestion.tables import Table
from faultgraph_ingestion.wiring.cells.column_names import ALL_COLUMNS
from faultgraph_ingestion.wiring.cells.units import METRES, named_ohms
from faultgraph_schema.errors import FaultgraphError

UNIT_NAMES = ("resistance", "insulation", "value", "position")


@dataclass(frozen=True)
class ReadOptions:
    # Our column name -> the file's header. One that a file lacks isn't used for that file.
    columns: Mapping[str, str] = field(default_factory=dict)
    # One of UNIT_NAMES -> the unit of bare numbers. A unit in the file wins.
    units: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for ours in self.columns:
            if ours not in ALL_COLUMNS:
                raise FaultgraphError(
                    f"--column {ours}={self.columns[ours]}: '{ours}' isn't one of our columns. "
                    f"Write ours=theirs, where ours is one of: {', '.join(ALL_COLUMNS)}"
                )
        for name, unit in self.units.items():
            if name not in UNIT_NAMES:
                raise FaultgraphError(f"--unit {name}={unit}: name one of {', '.join(UNIT_NAMES)}")
            if name != "position":
                named_ohms(unit)
            elif unit.lower() not in METRES:
                raise FaultgraphError(f"--unit {name}={unit}: use one of {', '.join(METRES)}")

    def chooses(self, ours: str, table: Table) -> bool:
        """Whether the user's mapping of a column applies to this table."""
        return ours in self.columns and bool(table.matching(self.columns[ours]))


DEFAULT_OPTIONS = ReadOptions()
