"""Rigs, from format 3: a failure is an event of its unit, and each run keeps its all-clear."""

from faultgraph_cypher.formats import Write
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction

_CYPHER = statements_beside(__file__)


def upgrade(write: Write) -> None:
    def work(tx: Transaction) -> None:
        for name in ("failures", "all_clears", "lives"):
            tx.run(_CYPHER[name])

    write(work)
