"""The tables in which a record is stored and shown."""

from dataclasses import dataclass

import pandas as pd

from faultgraph_schema.tables import Columns

AIRFRAMES: Columns = {
    "aircraft": "str",
    "serial": "str",
    # Its latest run, with that run's date and model.
    "run": "str",
    "date": "object",
    "verdict": "str",
    "open_real": "int64",
    "open_pseudo": "int64",
    # Pins.
    "inconclusive": "int64",
    "untested": "int64",
    "runs": "int64",
    "retests": "int64",
    "first_pass": "bool",
    "model": "str",
}
FAULTS: Columns = {
    "fault": "str",
    "state": "str",
    "why": "str",
    "diagnosis": "str",
    "cause": "str",
    "real": "bool",
    "where": "str",
    "action": "str",
    "evidence": "str",
    "check": "str",
    "kind": "str",
    "nodes": "int64",
    # Its finding. There is no rank in a run that is replaced, or not diagnosed.
    "run": "str",
    "rank": "Int64",
    "first_seen": "str",
    "last_seen": "str",
    "confirmed": "str",
    "confirmed_by": "str",
    "repair": "str",
    "note": "str",
    # Whether other serials have had a real fault on the same pins, and how many in all.
    "recurring": "bool",
    "serials": "int64",
    # It changes with anything that a person confirming the fault should have seen.
    "token": "str",
}
SIGHTINGS: Columns = {
    "fault": "str",
    "rank": "Int64",
    "diagnosis": "str",
    "cause": "str",
    "real": "bool",
    "where": "str",
    "action": "str",
    "nodes": "int64",
    "confirmed": "str",
    "confirmed_by": "str",
}
# A reading that is owed. It has no fault where it was inconclusive.
OWED: Columns = {"fault": "str", "node": "str", "other": "str", "kind": "str"}
RECURRING: Columns = {
    **dict.fromkeys(["aircraft", "where", "cause"], "str"),
    "serials": "int64",
    "open": "int64",
}
COVERAGE: Columns = {
    "kind": "str",
    "testable": "int64",
    "passed": "int64",
    "untested": "int64",
    "examples": "str",
}
OVERRIDES: Columns = dict.fromkeys(["event", "by", "recorded", "what", "reason"], "str")
HISTORY: Columns = {
    **dict.fromkeys(
        ["event", "type", "happened", "by", "recorded", "run", "what", "reason"], "str"
    ),
    "withdrawn": "bool",
    "withdrawable": "bool",
}
NODE_STATES: Columns = {
    **dict.fromkeys(["node", "state", "reason", "diagnosis"], "str"),
    "real": "bool",
    "fault": "str",
}


@dataclass(frozen=True, eq=False)
class Verdict:
    """What an airframe owes now."""

    aircraft: str
    serial: str | None
    # "serial 0017" or, where it has none, the name of its first run.
    name: str
    # "clear", "open" or "incomplete".
    verdict: str
    summary: str
    revision: int
    runs: list[str]
    # `FAULTS`: those that are open.
    faults: pd.DataFrame
    coverage: pd.DataFrame
    # How many pins owe a reading that neither passed nor failed.
    inconclusive: int
    # How many are on the retest list, those included.
    retest_pins: int
    # `OVERRIDES`: where a person's word stands in place of a repair.
    overrides: pd.DataFrame
    # What else the verdict rests on.
    caveats: list[str]
