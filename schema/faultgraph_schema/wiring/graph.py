"""The node types, edge types and features of a run's graph.

As a PyG `HeteroData`, it holds besides its edges:

- `run`, the same graph as NumPy arrays, which is what diagnosis reads;
- `name` on each node type, `pin` on test nodes, and `type` on plugs and equipment, as arrays;
- `x` on test nodes, with the columns of `READING_FEATURES`;
- `partners` and `bands` on test nodes, two more of the network's inputs: see `tn_gtn`;
- `result` on test nodes, an index into `RESULTS`, and `y`, an index into `LABELS` or -1;
- `unsure` on test nodes, true where a reading neither passed nor failed;
- `net` on test nodes, a number that those of one net share, and `testable`, false out of reach;
- `metres` on look-alike edges, NaN where the plugs have no position;
- `group` on test nodes, which parts widen `net` to, and `ohmic`, the same without diodes;
- `kind` and `gauge` on conductors: the wires, then the zero-ohm parts, then the structure;
- `kind`, `value` and `ends` (two rows of nodes) on the parts that have a value;
- `kind`, `outcome`, `recovered` and `nowhere` on READ edges, with `value`, `least` and `most` in
  ohms or a diode's volts, and `through`, true where the reading is made through valued parts.
"""

from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, HIPOT, INSULATION, ISOLATION, OTHER

NODE, PLUG, EQUIPMENT, CONDUCTOR, PART = "node", "plug", "equipment", "wire", "part"
BUNDLE = "bundle"
# A row of the design's table of parts, whatever its kind. PART numbers the valued ones alone.
LISTED_PART = "listed part"

EdgeType = tuple[str, str, str]


NP, PN = (NODE, "on", PLUG), (PLUG, "holds", NODE)
NE, EN = (NODE, "tested_by", EQUIPMENT), (EQUIPMENT, "tests", NODE)
PE, EP = (PLUG, "hooked_to", EQUIPMENT), (EQUIPMENT, "serves", PLUG)
UP, DOWN = (EQUIPMENT, "up", EQUIPMENT), (EQUIPMENT, "down", EQUIPMENT)
WIRE, ADJACENT, ALIKE = (NODE, "wire", NODE), (NODE, "adjacent", NODE), (PLUG, "alike", PLUG)

# The order is that of a model's weights, so it is part of the stored format.
EDGE_TYPES = (NP, PN, NE, EN, PE, EP, UP, DOWN, WIRE, ADJACENT, ALIKE)
REVERSES = {NP: PN, NE: EN, PE: EP, UP: DOWN, WIRE: WIRE, ADJACENT: ADJACENT, ALIKE: ALIKE}

# The network doesn't walk these two. The circuit is built from them.
END_OF = (NODE, "end_of", CONDUCTOR)
# A reading that passed or failed. One of a single node leads from that node to itself.
READ = (NODE, "read", NODE)

# The groups whose failing shares the network reads. The first two are the cookbook's meta-paths.
NPN, NPE, IN_BUNDLE = (NODE, "NPN", NODE), (NODE, "NPE", EQUIPMENT), (NODE, "in", BUNDLE)

READ_KINDS = (CONTINUITY, INSULATION, ISOLATION, HIPOT, DIODE, OTHER)
# GOOD passed, and so did ASSUMED, by the word of a log that lists failures only. Continuity fails
# as HIGH, OPEN, LOW (under its minimum) or BAD (no value), and the other kinds as LEAKY or SHORTED.
GOOD, ASSUMED, HIGH, BAD, OPEN, LOW, SHORTED, LEAKY = range(8)

# Resistance and insulation are the worst failed reading's, in decades from its limit. A passing
# value has no say, so that a log of failures alone is diagnosed as the whole log is.
READING_FEATURES = (
    "continuity_tested",
    "continuity_failed",
    "open",
    "resistance",
    "insulation_tested",
    "insulation_failed",
    "insulation",
    "isolation_failed",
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
