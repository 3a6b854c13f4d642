"""What a wiring model is scored beside, and the tables of its scores."""

from faultgraph_schema.tables import Columns

# The product; the network alone; the circuit alone; and the paper's baseline.
BOTH, TN_GTN, CIRCUIT, ANN = "TN-GTN+circuit", "TN-GTN", "Circuit", "ANN"

# With fewer held-out findings than this, a score says next to nothing.
ENOUGH_FINDINGS = 10

_BY_CLASS: Columns = {
    "precision": "float64",
    "recall": "float64",
    "f1": "float64",
    "support": "int64",
}
CLASS_SCORES: Columns = {"model": "str", "class": "str", "name": "str", **_BY_CLASS}
PAPER_TABLE: Columns = {"training": "str", "model": "str", "class": "str", **_BY_CLASS}
# Held-out mean F1, by how many labels the network was trained on.
GAIN: Columns = {"labels": "int64", **dict.fromkeys([BOTH, TN_GTN, CIRCUIT], "float64")}
# A stored finding that another model would give another cause.
CHANGED_FINDINGS: Columns = dict.fromkeys(
    ["aircraft", "serial", "run", "where", "was", "now"], "str"
)
META_PATH_WEIGHTS: Columns = {"channel": "int64", "meta_path": "str", "weight": "float64"}
