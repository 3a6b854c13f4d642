"""How logs are being taken in, and what becomes of each."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.wiring.run_options import RunOptions
from faultgraph_cypher.wiring.aircraft import Aircraft
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import Signature

if TYPE_CHECKING:
    from faultgraph_ingestion.wiring.report import ReadReport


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

    aircraft: Aircraft
    options: RunOptions
    signature: Signature
    dry_run: bool = False
    # Of several files, one may store what another left unread.
    batch: bool = False
    # Nobody is there to ask, as in `watch`. A taken name then gives way.
    unattended: bool = False
