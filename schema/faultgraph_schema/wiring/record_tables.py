"""The tables in which a record is stored and shown."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from faultgraph_schema.tables import Columns


class AirframeState(StrEnum):
    """An airframe's verdict."""

    CLEAR = "clear"
    OPEN = "open"
    INCOMPLETE = "incomplete"


class FaultState(StrEnum):
    """Worst first."""

    UNCOVERED = "uncovered"
    INTERMITTENT = "intermittent"
    OPEN = "open"
    # Its wire is left for later. It is owed again once that work is done.
    DEFERRED = "deferred"
    CLEARED = "cleared"


class Needs(StrEnum):
    """What an open fault waits for first."""

    REPAIR = "repair"
    PASS = "pass"
    # Two events can't be put in order.
    TIME = "time"
    # A person's word for what caused it.
    CAUSE = "cause"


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
    "revision": "int64",
    # What its verdict rests on beside readings, in a few words.
    "rests_on": "str",
    # The share of its requirements that are shown, by pins.
    "progress": "float64",
    "released_by": "str",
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
    # Whether it belongs to a pattern of the fleet, and how many airframes have that.
    "recurring": "bool",
    "serials": "int64",
    # It changes with anything that a person confirming the fault should have seen.
    "token": "str",
    # Short enough to say aloud, and its own within the airframe. It is typed as F3.
    "number": "int64",
    "pattern": "str",
    # It was diagnosed as real, but its pattern blames the set-up.
    "set_up_suspected": "bool",
    # One of `Needs`, while it is open.
    "needs": "str",
    # Once it is cleared: by a pass in this run, or under the concession with this reference.
    "cleared_by": "str",
    "conceded": "str",
    # The same fault on other airframes, and what repaired it there.
    "seen_before": "str",
    # The first wire, part, plug or connector that it is at, as `about` takes it.
    "place": "str",
}
# A fault as one run saw it.
FAILURES: Columns = {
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
    # Whether `by` came from a sign-in.
    "verified": "bool",
    # What a test's log says.
    "operator": "str",
    "tester": "str",
}
# Requirements that lack evidence, with the wire or part and the pins that `what` names.
UNPROVED: Columns = dict.fromkeys(["requirement", "what", "item", "node", "other"], "str")
DISPOSITIONS: Columns = dict.fromkeys(
    ["event", "by", "recorded", "what", "reference", "reason"], "str"
)
# A verdict that a change of requirements changes. `run` names an airframe with no serial.
VERDICT_CHANGES: Columns = dict.fromkeys(["serial", "run", "before", "after"], "str")
UNREAD: Columns = dict.fromkeys(["event", "recorded", "file", "error"], "str")
# A reading that stands as evidence.
EVIDENCE: Columns = {
    **dict.fromkeys(["requirement", "node", "other", "against", "qualifier", "unit"], "str"),
    **dict.fromkeys(["ohms", "min_ohms", "max_ohms", "value", "min_value", "max_value"], "float64"),
    "volts": "float64",
    **dict.fromkeys(["result", "run", "tester", "operated"], "str"),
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
    verdict: AirframeState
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
    # `OVERRIDES`: where a person's word or correction stands in place of a reading or a repair.
    overrides: pd.DataFrame
    # What else the verdict rests on.
    caveats: list[str]
    # The same, with overrides and concessions, in a few words for beside the verdict.
    rests_on: str
    # The ids of all people's events that it rests on.
    rests_on_events: list[str]
    # `UNPROVED`: the first of the requirements that lack evidence, and how many there are in all.
    owed: pd.DataFrame
    requirements_owed: int
    # `UNREAD`: its logs that couldn't be stored.
    unread: pd.DataFrame
    # `DISPOSITIONS`: the concessions that stand, and the deferrals whose work isn't yet shown.
    concessions: pd.DataFrame
    deferrals: pd.DataFrame
    # Whether it may be released with its deferred work listed.
    owes_only_deferred_work: bool
    # A row of `DISPOSITIONS`. None until it is released, and once the record has changed since.
    released: dict[str, str | None] | None
    # The last release, if a later event has ended it and none stands: its row of `DISPOSITIONS`,
    # with the id of that event as `lapsed_by`, and `why` in words.
    lapsed: dict[str, str | None] | None
    # Of the record. A release signs it.
    digest: str
    # `fleet.MARGINAL`. It is advice, and no part of the record.
    marginal: pd.DataFrame
