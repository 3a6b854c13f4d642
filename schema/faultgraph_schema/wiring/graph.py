"""The node types, edge types and features of a run's `HeteroData`.

Besides its edges, the graph holds:

- `name` on each node type, `pin` on test nodes, and `type` on plugs and equipment, as arrays;
- `x` on test nodes, with the columns of `READING_FEATURES`;
- `result` on test nodes, an index into `RESULTS`, and `y`, an index into `LABELS` or -1;
- `unsure` on test nodes, true where a reading neither passed nor failed;
- `metres` on look-alike edges, NaN where the plugs have no position.
"""

NODE, PLUG, EQUIPMENT = "node", "plug", "equipment"

EdgeType = tuple[str, str, str]

NP, PN = (NODE, "on", PLUG), (PLUG, "holds", NODE)
NE, EN = (NODE, "tested_by", EQUIPMENT), (EQUIPMENT, "tests", NODE)
PE, EP = (PLUG, "hooked_to", EQUIPMENT), (EQUIPMENT, "serves", PLUG)
UP, DOWN = (EQUIPMENT, "up", EQUIPMENT), (EQUIPMENT, "down", EQUIPMENT)
WIRE, ADJACENT, ALIKE = (NODE, "wire", NODE), (NODE, "adjacent", NODE), (PLUG, "alike", PLUG)

# The order is that of a model's weights, so it is part of the stored format.
EDGE_TYPES = (NP, PN, NE, EN, PE, EP, UP, DOWN, WIRE, ADJACENT, ALIKE)
REVERSES = {NP: PN, NE: EN, PE: EP, UP: DOWN, WIRE: WIRE, ADJACENT: ADJACENT, ALIKE: ALIKE}

# A failed isolation check, in one direction. It is a result, so the model doesn't walk it.
SHORTED = (NODE, "shorted", NODE)

# Resistance and insulation are the worst reading's, in decades above its limit.
READING_FEATURES = (
    "continuity_tested",
    "continuity_failed",
    "open",
    "resistance",
    "insulation_tested",
    "insulation_failed",
    "insulation",
    "retest_passed",
    "retest_failed",
)

RESULTS = ("untested", "pass", "inconclusive", "fail")
UNTESTED, PASSED, UNSURE, FAILED = range(len(RESULTS))

NAMED_META_PATHS = {
    "NPN": (NP, PN),
    "NEN": (NE, EN),
    "NPE": (NP, PE),
    "NPEPN": (NP, PE, EP, PN),
}


def meta_path_name(path: tuple[EdgeType, ...]) -> str:
    """`NPN`, or `N(wire)NEN` where a step stays within one node type."""
    steps = (
        (f"({relation})" if source == target else "") + target[0].upper()
        for source, relation, target in path
    )
    return "N" + "".join(steps)
