"""What is said of logs as they come in, and what becomes of them."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import Signature

if TYPE_CHECKING:
    from faultgraph_ingestion.wiring.report import ReadReport


@dataclass(frozen=True)
class RunOptions:
    """What to record of the runs, beyond what their files say. These overrule a log's header."""

    # With a name, all the files make one run. Otherwise each is a run, named after itself.
    name: str | None = None
    serial: str | None = None
    date: datetime.date | None = None
    tester: str | None = None
    # Remembered for the serial.
    revision: int | None = None
    retest_of: str | None = None
    replace: bool = False
    # Our column to their header, which is remembered for the aircraft; and to its unit.
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    time: datetime.time | None = None
    # What the logs don't list has passed.
    failures_only: bool = False
    # Whether to "read" or "skip" the rows that a workbook hides or strikes out.
    hidden_rows: str | None = None
    struck_rows: str | None = None
    by: str | None = None
    # Why the replaced run was wrong. Without it, that run's real faults stay on the record.
    reason: str | None = None
    # The hook-up that these runs were made in, where it isn't the design's.
    hook_up: str | Path | None = None
    # What a log of failures only has read.
    program: str | Path | None = None
    # The voltage of insulation tests, where the logs don't give it.
    volts: float | None = None


@dataclass(frozen=True, eq=False)
class Added:
    """What became, or in a dry run would become, of one run. With an `error`, it isn't stored."""

    name: str
    run: Run | None = None
    # "new", "stored already", "has grown", "replaces" or "set aside".
    outcome: str | None = None
    report: "ReadReport | None" = None
    # How many readings of each kind passed, failed or were inconclusive.
    counts: pd.DataFrame | None = None
    error: FaultgraphError | None = None
    serial: str | None = None
    date: datetime.date | None = None
    time: datetime.time | None = None
    revision: int | None = None
    remarks: Sequence[str] = ()

    @property
    def new(self) -> bool:
        return self.run is not None and self.outcome not in ("stored already", "set aside")


@dataclass(frozen=True, eq=False)
class Intake:
    """How logs are being taken in. Undated ones that come together have no order."""

    aircraft: str
    options: RunOptions
    signature: Signature
    dry_run: bool = False
    # Among many, a refusal is easily missed, so it goes on its airframe's record.
    batch: bool = False
    # Nobody is there to ask, as in `watch`. A taken name then gives way.
    unattended: bool = False
