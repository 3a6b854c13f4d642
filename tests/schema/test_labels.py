import re

from faultgraph_cypher.statements import COOKBOOK
from faultgraph_schema.graph import labels

# The paper's subsystems, which two recipes name.
SIMULATED = {"CS", "ER", "PTSS"}


def labels_in(cypher):
    """Labels follow a colon with no space. Relationship types are all capitals, in brackets."""
    code = re.sub(r"//.*|'[^'\n]*'|\[\w*:[A-Z_|]+", "", cypher)
    return {
        name for found in re.findall(r":([A-Z][\w|&]*)", code) for name in re.split("[|&]", found)
    }


def test_labels_are_found_wherever_cypher_allows_them():
    cypher = "MATCH (a:One:Two {x: Y})-[e:EDGE|OTHER]->(:Three|Four) SET a:Five // (:No)"
    assert labels_in(cypher) == {"One", "Two", "Three", "Four", "Five"}


def test_every_label_in_any_statement_is_declared():
    strays = {
        (file.name, label)
        for file in COOKBOOK.parent.rglob("*.cypher")
        for label in labels_in(file.read_text(encoding="utf-8")) - labels() - SIMULATED
    }
    assert not strays
