"""Which files `watch` has taken. It is kept in the store, so that a restore takes it back too."""

from faultgraph_cypher.keys import key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction

_CYPHER = statements_beside(__file__)


def taken(tx: Transaction, owner: str, out: str) -> dict[str, str]:
    """The checksum of each file whose verdicts are in `out`. The owner is an aircraft or a rig."""
    return dict(tx.value(_CYPHER["taken"], owner=owner, out=out))


def mark_taken(tx: Transaction, owner: str, out: str, file: str, sha256: str) -> None:
    its_key = key("watched", owner, out, file)
    tx.run(_CYPHER["mark_taken"], owner=owner, key=its_key, out=out, file=file, sha256=sha256)
