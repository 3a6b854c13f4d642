"""What the checks really found, kept apart from what any model says."""

import datetime
from collections.abc import Sequence

import pandas as pd

from faultgraph.wiring.results import finding_nodes, finding_table
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import confirmations
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.confirmations import Confirmation
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.wiring.classes import (
    FAULTS,
    NO_FAULT_FOUND,
    PLAIN_NAMES,
    SHORT,
)

CAUSES = (*FAULTS, SHORT, NO_FAULT_FOUND)


def confirm(
    store: WiringStore,
    run: Run,
    rank: int,
    cause: str | None = None,
    *,
    repair: str | None = None,
    repaired_on: datetime.date | None = None,
    note: str | None = None,
    nodes: Sequence[str] = (),
) -> Confirmation:
    """Record what the check of a finding found: by default, what the finding says.

    `nodes` narrows it to some of the finding's nodes. They are labelled for the next `train`.
    """
    findings = finding_table(store, run).set_index("rank")
    if rank not in findings.index:
        raise NotFoundError(f"{run} has {len(findings)} findings, and no finding {rank}.")
    explained = finding_nodes(store, run, rank)
    if strangers := sorted(set(nodes) - set(explained)):
        raise NotFoundError(f"Finding {rank} doesn't explain the node {strangers[0]}.")
    finding = findings.loc[rank]
    standing = finding["diagnosis"] if pd.isna(finding["confirmed"]) else finding["confirmed"]
    said = {
        "cause": _cause_named(cause) if cause else standing,
        "where": ", ".join(nodes) or finding["where"],
        "repair": repair and repair.strip(),
        "repaired_on": repaired_on,
        "note": note,
    }
    if repaired_on and not repair and pd.isna(finding["repair"]):
        raise FaultgraphError("A repair's date needs the repair too: say what was done.")

    def write(tx: Transaction) -> Confirmation:
        lock_aircraft(tx, run.aircraft)
        covered = sorted(set(nodes)) or explained
        return confirmations.store_confirmation(tx, run, covered, None if nodes else rank, said)

    return store.database.write(write)


def _cause_named(text: str) -> str:
    def squeezed(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    for cause in CAUSES:
        if squeezed(text) in (cause.lower(), squeezed(PLAIN_NAMES[cause])):
            return cause
    choices = ", ".join(f"{cause} ({PLAIN_NAMES[cause]})" for cause in CAUSES)
    raise FaultgraphError(f"'{text}' isn't a cause. Give one of: {choices}.")
