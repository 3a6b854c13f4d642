"""From format 3: tables are packed, findings keep their readings, and changes have a kind."""

from collections import Counter, defaultdict
from functools import partial
from typing import Any

import pandas as pd

from faultgraph_cypher.formats import Write
from faultgraph_cypher.packing import packed
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction

_CYPHER = statements_beside(__file__)

_DESIGN_TABLES = ("equipment", "plugs", "nodes", "wires", "parts")
_SET_UP = ("Fault1", "Fault2")

# Its node, the other end or "", and its kind.
_Reading = tuple[str, str, str]


def upgrade(write: Write) -> None:
    """A revision or a run to a transaction, since a fleet wouldn't fit in one."""
    for aircraft, revision in write(lambda tx: tx.value(_CYPHER["revisions"])):
        write(partial(_pack_revision, aircraft, revision))
    for aircraft, run in write(lambda tx: tx.value(_CYPHER["runs"])):
        write(partial(_upgrade_run, aircraft, run))
    write(_upgrade_airframes)


def _pack_revision(aircraft: str, revision: str, tx: Transaction) -> None:
    tx.lock(aircraft)
    tables = {
        name: packed(pd.DataFrame(tx.value(_CYPHER[name], revision=revision)))
        for name in _DESIGN_TABLES
    }
    tx.run(_CYPHER["pack"], owner=revision, tables=tables)


def _upgrade_run(aircraft: str, run: str, tx: Transaction) -> None:
    tx.lock(aircraft)
    readings = tx.value(_CYPHER["readings"], run=run)
    tx.run(_CYPHER["pack"], owner=run, tables={"readings": packed(pd.DataFrame(readings))})
    failed = set()
    for row in readings:
        if row["result"] == "fail":
            ends = sorted([row["node"], row["other"]]) if "other" in row else [row["node"], ""]
            failed.add((ends[0], ends[1], row["kind"]))
    for diagnosis in tx.run(_CYPHER["diagnoses"], run=run):
        rows = _with_readings(diagnosis["findings"], sorted(failed))
        tx.run(_CYPHER["keep_readings"], rows=rows)
    tx.run(_CYPHER["share_findings"], run=run)


def _with_readings(findings: list[dict[str, Any]], failed: list[_Reading]) -> list[dict[str, Any]]:
    """Findings had only lists by node. A reading goes to the one that claims most of its ends."""
    at_node = defaultdict(list)
    for place, finding in enumerate(findings):
        for node, kinds, others in finding["explains"]:
            at_node[node].append((place, kinds, set(others)))
    is_real = [finding["diagnosis"] not in _SET_UP for finding in findings]
    rows = [{"key": finding["key"], "readings": []} for finding in findings]
    for node, other, kind in failed:
        claims = Counter(
            place
            for here, there in ((node, other), (other, node))
            for place, kinds, others in at_node.get(here, ())
            if kind in kinds and (not there or not others or there in others)
        )
        if claims:
            best = max(claims, key=lambda place: (claims[place], is_real[place]))
            rows[best]["readings"].append([node, other, kind])
    return rows


def _upgrade_airframes(tx: Transaction) -> None:
    tx.run(_CYPHER["kinds_of_change"])
    tx.run(_CYPHER["assess_again"])
