"""What people confirmed about a run, kept apart from its file's labels and from diagnoses."""

from collections.abc import Sequence

import pandas as pd

from faultgraph_cypher.database import Transaction
from faultgraph_cypher.rudder.runs import Run
from faultgraph_cypher.statements import statements_beside

_CYPHER = statements_beside(__file__)


def confirm(tx: Transaction, run: Run, label: str, first: int, last: int, note: str) -> None:
    tx.run(_CYPHER["create"], run=run.key, label=label, first=first, last=last, note=note)


def list_confirmations(tx: Transaction, runs: Sequence[Run]) -> pd.DataFrame:
    """Each run's oldest first. Where two overlap, the later one holds."""
    return tx.frame(_CYPHER["list"], runs=[run.key for run in runs])


def withdraw(tx: Transaction, run: Run) -> int:
    return tx.value(_CYPHER["delete"], run=run.key)
