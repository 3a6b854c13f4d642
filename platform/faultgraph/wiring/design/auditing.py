"""What a tester's program leaves out."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from faultgraph.wiring.design.loading import filled, read_options
from faultgraph.wiring.design.planning import asked_of
from faultgraph.wiring.store import WiringStore
from faultgraph_ingestion.wiring.logs.runs import read_program
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.proof import programs
from faultgraph_rules.wiring.wording.airframes import owed_row
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.record_tables import UNPROVED


def audit(
    store: WiringStore,
    aircraft: str,
    program: str | Path,
    serial: str | None = None,
    revision: int | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """What a tester's program, or a log, can't show of a whole airframe.

    Rows whose `requirement` is "inspection" are what no program can.
    """
    design, needs = store.database.read(lambda tx: asked_of(tx, aircraft, serial, revision))
    reading = read_options(store, aircraft, ReadOptions(columns or {}, filled(units)))
    rows = read_program(Path(program), design.topology, reading)
    return table(UNPROVED, list(map(owed_row, programs.audit(design, needs, rows))))
