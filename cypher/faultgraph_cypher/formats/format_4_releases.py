"""From format 3: a release says what it signs, and a concession hangs from its airframe."""

from faultgraph_cypher.formats import Write
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction

_CYPHER = statements_beside(__file__)


def upgrade(write: Write) -> None:
    """A release that stood stays released, whatever later rules ask."""

    def run_each(tx: Transaction) -> None:
        for statement in _CYPHER.values():
            tx.run(statement)

    write(run_each)
