"""A run's stored diagnosis, as tables for people."""

import numpy as np
import pandas as pd

from faultgraph.wiring.catalogue import summaries
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import confirmations, diagnoses, runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.classes import PLAIN_NAMES, REAL_FAULTS
from faultgraph_schema.wiring.findings import PROBABILITIES

# Spelt out, because Excel garbles Ω in a CSV file.
_UNITS = ((1e9, "Gohm"), (1e6, "Mohm"), (1e3, "kohm"), (1, "ohm"))
_WORST_FIRST = {tables.FAIL: 0, tables.UNDECIDED: 1, tables.PASS: 2}


def reading_text(qualifier: str, ohms: float) -> str:
    if qualifier in (tables.OPEN, tables.BLANK):
        return "open" if qualifier == tables.OPEN else "not measured"
    scale, unit = next((pair for pair in _UNITS if ohms >= pair[0]), _UNITS[-1])
    return f"{qualifier.strip(tables.EXACT)}{ohms / scale:.5g} {unit}"


def reading_table(store: WiringStore, run: Run, only: list[str] | None = None) -> pd.DataFrame:
    """Every reading with its limits and result. A from-to reading stands at both its ends."""
    return store.database.read(lambda tx: runs.read_readings(tx, run, only))


def node_table(store: WiringStore, run: Run, only: list[str] | None = None) -> pd.DataFrame:
    """A row for each tested node, with its diagnosis and its worst reading of each kind."""
    nodes = store.database.read(lambda tx: diagnoses.read_nodes(tx, run.key, only))
    members = _members(store, run).sort_values("diagnosis").drop_duplicates("node")
    readings = reading_table(store, run, only)
    worst = readings.iloc[np.argsort(readings["result"].map(_WORST_FIRST), kind="stable")]
    shown = {}
    for kind in (tables.CONTINUITY, tables.INSULATION, tables.ISOLATION):
        of_kind = worst[worst["kind"] == kind].drop_duplicates("node")
        texts = map(reading_text, of_kind["qualifier"], of_kind["ohms"])
        shown[kind] = nodes["node"].map(dict(zip(of_kind["node"], texts, strict=True)))
    table = nodes.assign(
        run=run.name,
        serial=run.serial,
        cause=nodes["diagnosis"].map(PLAIN_NAMES),
        finding=nodes["node"].map(members.set_index("node")["rank"]).astype("Int64"),
        model=summaries(store, [run])["model"].item(),
        **shown,
    )
    first = ["run", "node", "plug", "pin", "diagnosis", "confidence", "cause", "finding"]
    return table[[*first, *shown, "equipment", *PROBABILITIES, "serial", "model"]].round(4)


def finding_table(store: WiringStore, run: Run) -> pd.DataFrame:
    """The work list, quick set-up fixes first, with what people have confirmed of it."""
    findings = store.database.read(lambda tx: diagnoses.read_findings(tx, run.key))
    checked = store.database.read(lambda tx: confirmations.read_confirmations(tx, run.key))
    members = _members(store, run) if checked else pd.DataFrame(columns=["node", "rank"])
    said = pd.DataFrame(
        [(n, c.cause, c.repair, c.note) for c in checked for n in c.nodes],
        columns=["node", "confirmed", "repair", "note"],
    ).drop_duplicates("node", keep="last")
    # A finding counts as checked once most of its nodes are, whichever model grouped them.
    covered = members.merge(said, on="node").drop(columns="diagnosis", errors="ignore")
    tally = covered.value_counts(["rank", "confirmed", "repair", "note"], dropna=False)
    usual = tally.reset_index().drop_duplicates("rank").astype({"rank": int})
    joined = findings.astype({"rank": int}).merge(usual, on="rank", how="left")
    joined.loc[~(2 * joined["count"] > joined["nodes"]), ["confirmed", "repair", "note"]] = None
    return joined.drop(columns="count").round(4)


def retest_list(store: WiringStore, run: Run) -> pd.DataFrame:
    """Every pin that must be seen again: the failed, those that a fault hid, the unsure."""
    asked = store.database.read(lambda tx: diagnoses.read_retests(tx, run.key))
    asked = asked.sort_values(["rank", "node"])
    reasons = [
        "inconclusive reading"
        if pd.isna(diagnosis)
        else f"{'after repair of' if diagnosis in REAL_FAULTS else 'behind'} "
        f"{PLAIN_NAMES[diagnosis]}: {where}"
        for diagnosis, where in zip(asked["diagnosis"], asked["where"], strict=True)
    ]
    listed = asked.assign(run=run.name, serial=run.serial, reason=reasons)
    listed = listed.drop_duplicates("node").rename(columns={"rank": "finding"})
    columns = ["run", "node", "plug", "pin", "equipment", "finding", "reason", "serial"]
    return listed[columns].reset_index(drop=True)


def finding_nodes(store: WiringStore, run: Run, rank: int) -> list[str]:
    members = _members(store, run)
    return sorted(members.loc[members["rank"] == rank, "node"])


def _members(store: WiringStore, run: Run) -> pd.DataFrame:
    """Which finding explains which node. Only a short can share a node with another."""
    return store.database.read(lambda tx: diagnoses.read_members(tx, run.key))
