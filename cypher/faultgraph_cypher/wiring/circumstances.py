"""What a run's log states, and the tester connectors that it used, as nodes and relationships."""

import json
from typing import Any

import pandas as pd

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, records
from faultgraph_cypher.wiring.aircraft import read_topology
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_cypher.wiring.runs import Run, get_runs
from faultgraph_rules.wiring.design.builds import as_tested
from faultgraph_schema.tables import is_among
from faultgraph_schema.wiring.tables import Topology

_CYPHER = statements_beside(__file__)
WRITE_CIRCUMSTANCES = _CYPHER["write"]


def circumstances(
    design: Topology,
    serial: str | None,
    hook_up: str | None,
    judged: pd.DataFrame,
    facts: pd.DataFrame,
) -> dict[str, Any]:
    """The parameters of `WRITE_CIRCUMSTANCES`.

    A run used every connector of its own hook-up. Of the design's, it used those that it read.
    """
    tested = as_tested(design, serial, hook_up)
    pins = tested.nodes[["node", "plug", "equipment"]].dropna(subset="equipment")
    pins["is_read"] = is_among(pins["node"], pd.concat([judged["node"], judged["other"]]))
    by_plug = pins.groupby(["equipment", "plug"])["is_read"].sum()
    used: dict[str, dict[str, Any]] = {}
    for (connector, plug), count in by_plug.items():
        row = used.setdefault(connector, {"equipment": connector, "plugs": [], "pins": 0})
        row["plugs"].append(plug)
        row["pins"] += int(count)
    is_own = ~tested.equipment["equipment"].isin(design.equipment["equipment"])
    return {
        "facts": records(facts),
        "equipment": records(tested.equipment[is_own]),
        "used": [row for row in used.values() if hook_up or row["pins"]],
    }


def runs_of_earlier_formats(tx: Transaction, airframe: str) -> list[tuple[Run, dict[str, str]]]:
    """Those that state nothing and used nothing, each with its log's header."""
    headers = dict(tx.value(_CYPHER["headers"], airframe=airframe))
    return [(run, json.loads(headers[run.key])) for run in get_runs(tx, list(headers))]


def add_circumstances(tx: Transaction, run: Run, facts: pd.DataFrame) -> None:
    """To a run of an earlier format."""
    design, judged = read_topology(tx, run.revision_key), read_judged(tx, run.key, None)
    given = circumstances(design, run.serial, run.hook_up, judged, facts)
    tx.run(f"{_CYPHER['of_run']}\n{WRITE_CIRCUMSTANCES}", key=run.key, **given)
    if run.hook_up:
        tx.run(_CYPHER["place_findings"], key=run.key)
