"""What the airframes of one design show together: patterns, marginal wires and associations."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from faultgraph_schema.tables import Columns, table

PLUG_TYPE, WIRE_TYPE, ZONE, PINS, PLUG_PAIR = "plug type", "wire type", "zone", "pins", "plug pair"
BUNDLE = "bundle"
TESTER_CONNECTOR, LEAD, TESTER, DRIFT = "tester connector", "lead", "tester", "drift"
# Something that the logs state, such as a shift. It blames neither the set-up nor the aircraft.
FACT = "fact"
# These are groups of wires. Their members are the pins at the wires' ends.
OF_WIRES = (WIRE_TYPE, BUNDLE)
# These blame the test's set-up, and the others the aircraft.
OF_SET_UP = (PLUG_PAIR, TESTER_CONNECTOR, LEAD, TESTER, DRIFT)

# What a pattern's members are.
PIN, PLUG, EQUIPMENT = "pin", "plug", "equipment"
# On a line with several testers, equipment is named as in "ZIF003 of Tester 2".
OF_TESTER = " of "

# A pattern shows on at least this many airframes, and only the plainest on fewer than the next.
FEWEST_AIRFRAMES, ENOUGH_AIRFRAMES = 3, 10
# A wire's usual value needs this many readings.
FEWEST_SIBLINGS = 5

# A run's continuity and insulation readings, each once. Only one that passed has `ohms`.
# `made` is a hash of the wires at its ends, so that a wire that a revision changes starts anew.
SAMPLE: Columns = {
    **dict.fromkeys(["node", "other", "kind", "connector", "other_connector"], "str"),
    "made": "uint16",
    "passed": "bool",
    "ohms": "float32",
}
# Each fault once. `kind` and `predicted` are its finding's, and `at` holds that finding's places
# as pairs of PIN, PLUG or EQUIPMENT and a name. `nodes` are all that it failed.
FAULTS: Columns = {
    **dict.fromkeys(["key", "airframe", "diagnosis", "predicted", "kind"], "str"),
    "confirmed": "bool",
    "at": "object",
    "nodes": "object",
}
# What an airframe's logs state. A run's `facts` are lists of the last four.
STATED: Columns = {
    **dict.fromkeys(["airframe", "name", "text"], "str"),
    "number": "float64",
    "unit": "str",
}
# Each reading's usual value, and its scatter as a natural logarithm.
USUAL: Columns = {
    **dict.fromkeys(["node", "other", "kind"], "str"),
    "made": "uint16",
    **dict.fromkeys(["usual", "sigma"], "float64"),
}

PATTERNS: Columns = {
    **dict.fromkeys(["kind", "where", "cause"], "str"),
    **dict.fromkeys(
        ["observed", "expected", "ratio", "ratio_low", "ratio_high", "chance"], "float64"
    ),
    **dict.fromkeys(["since", "serials", "action", "until"], "str"),
}
MARGINAL: Columns = {
    **dict.fromkeys(["serial", "from", "to"], "str"),
    **dict.fromkeys(["ohms", "expected", "sigmas"], "float64"),
    **dict.fromkeys(["test", "run"], "str"),
}
ASSOCIATIONS: Columns = {
    **dict.fromkeys(["meta_path", "cause"], "str"),
    "pairs": "int64",
    **dict.fromkeys(["ratio", "ratio_low", "ratio_high", "score", "weight"], "float64"),
}
RECURRING: Columns = {
    **dict.fromkeys(["aircraft", "where", "cause"], "str"),
    **dict.fromkeys(["serials", "open"], "int64"),
}
# A pattern on each airframe, and the band in which chance would keep it.
SERIES: Columns = dict.fromkeys(["observed", "expected", "low", "high"], "float64")


@dataclass(frozen=True)
class PatternScope:
    """Which faults belong to a pattern: those of these kinds that lie at one of its members."""

    kinds: tuple[str, ...]
    # PIN, PLUG, EQUIPMENT, TESTER or FACT.
    of: str
    members: tuple[str, ...]
    # How many of the members a fault must name.
    least: int = 1
    # Of a FACT, the one member is its name. It has this text, or a number within these bounds.
    text: str | None = None
    at_least: float | None = None
    at_most: float | None = None

    @property
    def parts(self) -> list[str]:
        """The members by the design's names for them, without their tester's."""
        if self.of == FACT:
            return []
        return [name.partition(OF_TESTER)[0] for name in self.members]


@dataclass(frozen=True, eq=False)
class Pattern:
    # As `PATTERNS`.
    row: dict[str, object]
    scope: PatternScope
    # The keys of its faults.
    faults: list[str]
    # `SERIES`, with a row for each airframe in the order of the line.
    series: pd.DataFrame


def pattern_table(patterns: Iterable[Pattern]) -> pd.DataFrame:
    rows = table(PATTERNS, [pattern.row for pattern in patterns])
    figures = rows.select_dtypes("number").map(lambda figure: float(f"{figure:.3g}"))
    return table(PATTERNS, rows.assign(**figures.drop(columns="observed"))).round({"observed": 3})
