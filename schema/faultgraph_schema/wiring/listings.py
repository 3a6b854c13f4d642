"""The tables in which aircraft, runs and their results reach people and programs."""

from faultgraph_schema.tables import Columns
from faultgraph_schema.wiring.findings import PROBABILITIES


def _texts(*names: str) -> Columns:
    return dict.fromkeys(names, "str")


AIRCRAFT: Columns = _texts("aircraft") | dict.fromkeys(
    ["revisions", "nodes", "plugs", "wires", "equipment", "runs"], "int64"
)
# Between two revisions.
CHANGES: Columns = _texts("part", "name", "change", "detail")
RUNS: Columns = {
    **_texts("aircraft", "run", "serial"),
    "date": "object",
    "tester": "str",
    "revision": "int64",
    **_texts("retest_of", "tests", "model"),
    "tested": "int64",
    "untested": "int64",
    # Blank until the run is diagnosed.
    **dict.fromkeys(["passed", "inconclusive", "pseudo_nodes", "real_nodes"], "Int64"),
    **dict.fromkeys(["pseudo_findings", "real_findings"], "Int64"),
    "time": "str",
    "failures_only": "bool",
    "withdrawn": "bool",
}
NODES: Columns = {
    **_texts("run", "node", "plug", "pin", "diagnosis"),
    "confidence": "float64",
    "cause": "str",
    "finding": "Int64",
    **_texts("continuity", "insulation", "isolation", "equipment"),
    **dict.fromkeys(PROBABILITIES, "float64"),
    **_texts("serial", "model", "predicted"),
}
FINDINGS: Columns = {
    "run": "str",
    "rank": "Int64",
    **_texts("diagnosis", "where", "action"),
    "nodes": "int64",
    "confidence": "float64",
    "cause": "str",
    "real": "bool",
    **_texts("kind", "evidence"),
    "review": "bool",
    **_texts("runner_up", "serial", "check"),
}
WORK_LIST: Columns = {
    **{name: dtype for name, dtype in FINDINGS.items() if name != "check"},
    **_texts("confirmed", "repair", "note", "state", "why", "fault", "check", "moves"),
    "recurring": "bool",
    **_texts("predicted", "confirmed_by", "token"),
    "number": "Int64",
    **_texts("pattern", "seen_before"),
}
# `run` and `finding` are where the fault was last seen.
RETEST_LIST: Columns = {
    **_texts("run", "node", "plug", "pin", "equipment"),
    "finding": "Int64",
    **_texts("reason", "serial", "fault", "tests"),
    # The fault's short number, as F3.
    "short": "str",
}
# As a tester's program has them. `to` is a pin, ALL or GND. With none, the pin is read by itself.
RETEST_ROWS: Columns = {
    **_texts("from", "to", "test"),
    "min_ohms": "float64",
    "max_ohms": "float64",
    **_texts("serial", "fault"),
}
# A program has these too where it has a diode, a test voltage, or a breaker to pull.
PROGRAM_OPTIONS: Columns = {
    **dict.fromkeys(["min_volts", "max_volts", "volts"], "float64"),
    "operated": "str",
}
UNTESTED: Columns = _texts("serial", "node", "plug", "pin", "test")
STATUS: Columns = {
    **_texts("node", "plug", "pin", "state", "reason", "diagnosis"),
    "real": "bool",
    "fault": "str",
}
