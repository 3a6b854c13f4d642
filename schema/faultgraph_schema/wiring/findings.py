"""What diagnosing a run gives."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from faultgraph_schema.tables import Columns
from faultgraph_schema.wiring.classes import FAULTS, PLAIN_NAMES

# The kinds of finding, quick set-up fixes first: the order of the work list.
BOX_DOWN = "box down"
SWAPPED_CONNECTORS = "swapped connectors"
CONNECTOR = "connector"
PLUG_SWAP = "plug swap"
# Only diagnoses of stored format 1 have this kind.
TESTER_CHANNEL = "tester channel"
STILL_CONNECTED = "equipment connected"
PART = "part"
SHORT_CIRCUIT = "short"
CROSSING = "crossing"
WIRE_DAMAGE = "wire"
LEAK = "leak"
# A failed hipot test.
BREAKDOWN = "breakdown"
UNEXPLAINED = "unexplained"
KINDS = (
    BOX_DOWN,
    SWAPPED_CONNECTORS,
    CONNECTOR,
    PLUG_SWAP,
    TESTER_CHANNEL,
    STILL_CONNECTED,
    PART,
    SHORT_CIRCUIT,
    CROSSING,
    WIRE_DAMAGE,
    LEAK,
    BREAKDOWN,
    UNEXPLAINED,
)

# A finding with less confidence than this is marked for review.
REVIEW_BELOW = 0.8
# What may diagnose a run: the network and the circuit together, or either by itself.
BOTH, NETWORK, CIRCUIT = METHODS = ("both", "tn-gtn", "circuit")

PROBABILITIES = [f"p_{fault.lower()}" for fault in FAULTS]

# A reading that isn't `explained` by the finding contradicts it.
FINDING_READINGS: Columns = {
    "rank": "int64",
    "explained": "bool",
    "node": "str",
    "other": "str",
    "kind": "str",
    "ohms": "float64",
    "qualifier": "str",
    "result": "str",
}
# The wire, or the tester's lead, that belongs at one node is found at another.
MOVES: Columns = {"rank": "int64", "belongs_at": "str", "found_at": "str"}


class Reading(NamedTuple):
    """What was read, whatever its value."""

    node: str
    # "" for a reading of one pin.
    other: str
    kind: str

    @property
    def ends(self) -> tuple[str, ...]:
        return (self.node, self.other) if self.other else (self.node,)


@dataclass(frozen=True)
class Finding:
    """One cause, and the failed nodes that it explains."""

    kind: str
    diagnosis: str
    where: str
    action: str
    evidence: str
    confidence: float
    review: bool
    runner_up: str | None
    # Node types and names. Where the readings can't tell two ends apart, both are here.
    places: tuple[tuple[str, str], ...]
    nodes: tuple[str, ...]
    # Every node that must be seen again once the cause is fixed.
    retest: tuple[str, ...]
    # The failed readings that it explains, and the readings that speak against it.
    explains: tuple[Reading, ...] = ()
    contradicted_by: tuple[Reading, ...] = ()
    # Where places tie: the one check that would tell them apart.
    check: str | None = None
    # For misplaced wires and swapped leads: the node where each belongs, and where it is.
    moves: tuple[tuple[str, str], ...] = ()

    @property
    def cause(self) -> str:
        """In plain words. A part's fault has the class of a wire's, but not its name."""
        own = {PART: "faulty part", STILL_CONNECTED: "equipment connected"}
        return own.get(self.kind, PLAIN_NAMES[self.diagnosis])


@dataclass(frozen=True, eq=False)
class Diagnosis:
    # For each tested node: `node`, `label`, `confidence` and, where it failed, `PROBABILITIES`.
    nodes: pd.DataFrame
    # In the order of the work list.
    findings: tuple[Finding, ...]
    # `node`, `partner`, `score`, `meta_path` and `weight`.
    associations: pd.DataFrame
    # Nodes with a reading that neither passed nor failed.
    inconclusive: tuple[str, ...]
