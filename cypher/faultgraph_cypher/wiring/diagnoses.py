"""Diagnoses, findings and association scores: writing them back and reading them."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum

import pandas as pd

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.rows import reading_of
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import REAL_FAULTS
from faultgraph_schema.wiring.findings import (
    FINDING_READINGS,
    MOVES,
    PROBABILITIES,
    Diagnosis,
    Reading,
)
from faultgraph_schema.wiring.scores import META_PATH_WEIGHTS

_CYPHER = statements_beside(__file__)

_NODES = ["node", "plug", "pin", "equipment", "diagnosis", "confidence", *PROBABILITIES]


def diagnosis_key(run_key: str, model_key: str) -> str:
    return f"diagnosis/{run_key}/{model_key}"


def is_diagnosed(tx: Transaction, run_key: str, model_key: str) -> bool:
    return tx.value(_CYPHER["exists"], key=diagnosis_key(run_key, model_key))


def pending(tx: Transaction, run_keys: Iterable[str], model_key: str) -> list[str]:
    """Those of the runs that the model has yet to diagnose."""
    pairs = [[run_key, diagnosis_key(run_key, model_key)] for run_key in run_keys]
    return tx.value(_CYPHER["pending"], keys=pairs)


class Standing(StrEnum):
    """Of one model's diagnosis of a run."""

    NONE = "none"
    OUTDATED = "outdated"
    DONE = "done"
    # The run has other readings, or another hook-up, or it or the model is gone.
    CHANGED = "changed"


def standing(tx: Transaction, run: Run, model_key: str) -> Standing:
    found = tx.value(
        _CYPHER["standing"],
        run=run.key,
        readings=run.readings,
        model=model_key,
        diagnosis=diagnosis_key(run.key, model_key),
    )
    return Standing(found)


def write_diagnosis(tx: Transaction, run: Run, model_key: str, diagnosis: Diagnosis) -> None:
    """Write all of it, beside other models' diagnoses."""
    where = {"diagnosis": diagnosis_key(run.key, model_key), "revision": run.revision_key}
    counts = diagnosis.nodes["label"].value_counts().to_dict()
    tx.run(
        _CYPHER["create"],
        run=run.key,
        model=model_key,
        counts={label.lower(): count for label, count in counts.items()},
        inconclusive=list(diagnosis.inconclusive),
        **where,
    )
    failed = diagnosis.nodes[PROBABILITIES[0]].notna()
    # Most nodes share a label and a confidence, which are then sent once.
    sorts = diagnosis.nodes[~failed].groupby(["label", "confidence"], dropna=False)["node"]
    settled = [
        {"label": label, "confidence": None if pd.isna(sure) else sure, "nodes": nodes.tolist()}
        for (label, sure), nodes in sorts
    ]
    rows = [row | {"nodes": [row["node"]]} for row in records(diagnosis.nodes[failed])]
    tx.run(_CYPHER["diagnose_nodes"], rows=rows + settled, **where)

    findings = pd.DataFrame(
        {
            "rank": rank,
            "properties": {
                **{name: getattr(finding, name) for name in _FINDING_PROPERTIES},
                "cause": finding.cause,
                "real": finding.diagnosis in REAL_FAULTS,
                "nodes": len(finding.nodes),
                "belongs_at": [belongs for belongs, _ in finding.moves],
                "found_at": [found for _, found in finding.moves],
                **_as_lists(finding.explains),
            },
            "explains": _by_node(finding.explains),
            "contradicted_by": list(map(list, finding.contradicted_by)),
            "retest": list(finding.retest),
            "places": [f"{node_type}/{name}" for node_type, name in finding.places],
        }
        for rank, finding in enumerate(diagnosis.findings, 1)
    )
    tx.write_rows(_CYPHER["create_findings"], findings, **where)
    tx.write_rows(_CYPHER["associate"], diagnosis.associations, **where)
    point_to_current(tx, [run.key])


_FINDING_PROPERTIES = (
    "kind",
    "diagnosis",
    "where",
    "action",
    "evidence",
    "confidence",
    "review",
    "runner_up",
    "check",
)


def _as_lists(explained: Iterable[Reading]) -> dict[str, list[str]]:
    readings = sorted({reading_of(*reading) for reading in explained})
    return {
        "reading_nodes": [reading.node for reading in readings],
        "reading_others": [reading.other for reading in readings],
        "reading_tests": [reading.kind for reading in readings],
    }


def _by_node(readings: Iterable[Reading]) -> list[dict[str, object]]:
    """At each end of these readings: their kinds, and the nodes at their other ends."""
    ends: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for node, other, kind in readings:
        ends[node].append((kind, other))
        ends[other].append((kind, node))
    ends.pop("", None)
    return [
        {
            "node": node,
            "tests": sorted({kind for kind, _ in here}),
            "others": sorted({other for _, other in here} - {""}),
        }
        for node, here in ends.items()
    ]


def newest_with_findings(
    tx: Transaction, most: int
) -> dict[str, list[tuple[str, str, str, list[str]]]]:
    """By the key of each run that was last diagnosed: its findings' place, class, cause, nodes."""
    rows = tx.run(_CYPHER["newest_with_findings"], most=most)
    return {row["run"]: row["findings"] for row in rows}


def point_to_current(tx: Transaction, run_keys: list[str]) -> list[str]:
    """Each run shows the current model's diagnosis or, failing that, its newest.

    Returns the runs that showed another one before.
    """
    return tx.value(_CYPHER["point_to_current"], runs=run_keys)


def delete_diagnoses(tx: Transaction, run_key: str, model_key: str | None = None) -> None:
    """Remove a run's diagnoses: all of them, or one model's."""
    tx.run(_CYPHER["delete"], run=run_key, model=model_key)
    point_to_current(tx, [run_key])


def take_back_passes(tx: Transaction, run_key: str, nodes: list[str]) -> None:
    """These nodes no longer pass, so the run's diagnoses are outdated."""
    tx.run(_CYPHER["no_longer_passed"], run=run_key, nodes=nodes)


def read_nodes(tx: Transaction, run_key: str, nodes: list[str] | None = None) -> pd.DataFrame:
    rows = tx.table(_CYPHER["nodes"], _NODES, run=run_key, nodes=nodes)
    return rows.astype(dict.fromkeys(["confidence", *PROBABILITIES], float))


def read_findings(tx: Transaction, run_key: str) -> pd.DataFrame:
    return tx.frame(_CYPHER["findings"], run=run_key)


def read_members(tx: Transaction, run_key: str) -> pd.DataFrame:
    """Which finding explains which node."""
    return tx.table(_CYPHER["members"], ["node", "rank", "diagnosis"], run=run_key)


def read_finding_readings(tx: Transaction, run_key: str, rank: int | None = None) -> pd.DataFrame:
    """The readings that each finding explains, and those that contradict it."""
    rows = tx.table(_CYPHER["finding_readings"], FINDING_READINGS, run=run_key, rank=rank)
    return table(FINDING_READINGS, rows.sort_values(["rank", "explained", "node", "other"]))


def read_moves(tx: Transaction, run_key: str) -> pd.DataFrame:
    return table(MOVES, tx.table(_CYPHER["moves"], MOVES, run=run_key))


def store_meta_paths(tx: Transaction, model_key: str, meta_paths: pd.DataFrame) -> None:
    tx.write_rows(_CYPHER["store_meta_paths"], meta_paths, model=model_key)


def read_meta_paths(tx: Transaction, model_key: str) -> pd.DataFrame:
    return table(META_PATH_WEIGHTS, tx.frame(_CYPHER["meta_paths"], model=model_key))


def delete_meta_paths(tx: Transaction, model_key: str) -> None:
    tx.run(_CYPHER["delete_meta_paths"], model=model_key)
