"""What people recorded about a run, kept apart from its file's labels and from diagnoses."""

from collections.abc import Sequence

import pandas as pd

from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun, find_runs
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_rules.rudder.all_clear import confirmation_states
from faultgraph_schema.rudder.tables import CONFIRMATIONS
from faultgraph_schema.rudder.verdicts import HOLDS
from faultgraph_schema.signatures import Signature
from faultgraph_schema.tables import checked

_CYPHER = statements_beside(__file__)


def confirm(
    tx: Transaction, run: RigRun, label: str, stretch: tuple[int, int], note: str, signed: Signature
) -> None:
    said = {"label": label, "first": stretch[0], "last": stretch[1], "note": note}
    tx.run(_CYPHER["create"], run=run.key, by=signed.by, at=signed.at, **said)


def history(tx: Transaction, runs: Sequence[RigRun]) -> pd.DataFrame:
    """Each run's oldest first."""
    found = tx.frame(_CYPHER["list"], runs=[run.key for run in runs])
    for name in ("confirmed", "withdrawn"):
        found[name] = pd.to_datetime(found[name].astype("Int64"), unit="ms", utc=True)
    found["state"] = [
        state
        for _, its in found.groupby("run", sort=False)
        for state in confirmation_states(
            [*zip(its["first"], its["last"], its["withdrawn"].notna(), strict=True)]
        )
    ]
    return checked(CONFIRMATIONS, found)


def holding(tx: Transaction, runs: Sequence[RigRun]) -> pd.DataFrame:
    """Where two of these overlap, the later one holds."""
    found = history(tx, runs)
    return found[found["state"] == HOLDS]


def withdraw(
    tx: Transaction, run: RigRun, number: int | None, reason: str, signed: Signature
) -> int:
    given = {"number": number, "reason": reason, "by": signed.by, "at": signed.at}
    return tx.value(_CYPHER["withdraw"], run=run.key, **given)


def record_failure(tx: Transaction, run: RigRun, signed: Signature | None) -> None:
    """With no signature, it is taken back."""
    tx.run(_CYPHER["fail"], run=run.key, at=signed and signed.at, by=signed and signed.by)


def labels_in_use(tx: Transaction, rig: Rig) -> list[str]:
    """Those of the rig's files, and of the confirmations that hold."""
    [found] = tx.run(_CYPHER["labels"], rig=rig.key)
    confirmed = list(find_runs(tx, rig, found["confirmed"]).values())
    return [*found["labels"], *holding(tx, confirmed)["label"]]
