"""What people recorded: confirmations, failures and resets, and what models learned from them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun, find_runs, read_labels
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_rules.rudder.all_clear import confirmation_states
from faultgraph_schema.rudder.tables import CONFIRMATIONS, EVENTS
from faultgraph_schema.rudder.verdicts import HOLDS, RigEventKind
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


def labels_in_use(tx: Transaction, rig: Rig) -> list[str]:
    """Those of the rig's files, and of the confirmations that hold."""
    [found] = tx.run(_CYPHER["labels"], rig=rig.key)
    confirmed = list(find_runs(tx, rig, found["confirmed"]).values())
    return [*found["labels"], *holding(tx, confirmed)["label"]]


def record_event(
    tx: Transaction, rig: Rig, kind: RigEventKind, signed: Signature, **said: object
) -> None:
    """`said` are other columns of `tables.EVENTS`."""
    event = {"kind": kind.value, "by": signed.by, "recorded": signed.at, **said}
    tx.run(_CYPHER["record"], rig=rig.key, event=event)


def withdraw_event(
    tx: Transaction, rig: Rig, number: int, signed: Signature, **said: object
) -> None:
    changes = {"withdrawn": signed.at, "withdrawn_by": signed.by, **said}
    tx.run(_CYPHER["amend"], rig=rig.key, number=int(number), changes=changes)


def move_failure(tx: Transaction, rig: Rig, number: int, run: str) -> None:
    tx.run(_CYPHER["amend"], rig=rig.key, number=int(number), changes={"run": run})


def read_events(tx: Transaction, rig: Rig) -> pd.DataFrame:
    """As `tables.EVENTS`, oldest first, with those that were withdrawn."""
    found = tx.frame(_CYPHER["events"], rig=rig.key)
    for name in ("date", "recorded", "withdrawn"):
        found[name] = pd.to_datetime(found[name].astype("Int64"), unit="ms", utc=True)
    return checked(EVENTS, found)


def in_force(recorded: pd.DataFrame, kind: RigEventKind) -> pd.DataFrame:
    """Of `tables.EVENTS`."""
    return recorded[(recorded["kind"] == kind) & recorded["withdrawn"].isna()]


def unacknowledged_losses(tx: Transaction) -> dict[str, list[int]]:
    """The numbers of those events, by the name of each rig that has any."""
    return dict(tx.value(_CYPHER["in_force"], kind=RigEventKind.LOST_WRITES.value))


def keep_learned(tx: Transaction, model_key: str, healthy: Mapping[str, np.ndarray]) -> None:
    """By each training run's key: which of its moments the model learned as healthy."""
    rows = [[key, _stretches(is_healthy)] for key, is_healthy in healthy.items()]
    tx.run(_CYPHER["keep_learned"], model=model_key, rows=rows)


def check_learned(tx: Transaction, rig: Rig, run: RigRun) -> bool:
    """After a run's labels have changed, mark the models that learned as healthy what no longer
    is, and unmark the others. True if any model's mark changed."""
    labels = np.array(read_labels(tx, run), object)
    for said in holding(tx, [run]).itertuples():
        labels[said.first - 1 : said.last] = said.label
    healthy = _stretches(labels == rig.description.healthy)
    return tx.value(_CYPHER["check_learned"], run=run.key, healthy=healthy)


def misled_models(tx: Transaction, rig: Rig) -> list[str]:
    """Those that `check_learned` has marked."""
    return tx.value(_CYPHER["misled"], rig=rig.key)


def _stretches(marked: np.ndarray) -> list[list[int]]:
    """The first and last moment of each, from 1."""
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)
    return (edges + np.array([1, 0])).tolist()
