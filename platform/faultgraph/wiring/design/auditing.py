"""What a tester's own program, or a log, can never show."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from faultgraph.wiring.design.loading import filled, read_options
from faultgraph.wiring.design.planning import asked_of, state_of
from faultgraph.wiring.record.verdict_rows import owed_row
from faultgraph.wiring.store import WiringStore
from faultgraph_ingestion.wiring.logs.runs import read_program
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.proof import programs
from faultgraph_rules.wiring.proof.requirements import Demands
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
    """What a tester's program, or a log, can't show of an airframe, or of what a serial owes.

    Rows whose `requirement` is "inspection" are what no program can.
    """
    state = store.database.read(lambda tx: state_of(tx, aircraft, serial, revision))
    if state:
        design, needs = state.design, state.record.required
    else:
        design, needs = store.database.read(lambda tx: asked_of(tx, aircraft, serial, revision))
    reading = read_options(store.find_aircraft(aircraft), ReadOptions(columns or {}, filled(units)))
    rows = read_program(Path(program), design.topology, reading)
    if state:
        evidence, _ = state.foreseen()
        owed = programs.audit(design, state.demands, needs, rows, evidence, state.inspected)
    else:
        owed = programs.audit(design, Demands.of(needs), needs, rows)
    return table(UNPROVED, list(map(owed_row, owed)))
