"""What diagnosing a run gives."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import pandas as pd

from faultgraph_schema.tables import Columns
from faultgraph_schema.wiring.classes import FAULTS, PLAIN_NAMES

# The kinds of finding, quick set-up fixes first: the order of the work list.
WHOLE_TEST = "whole test"
BOX_DOWN = "box down"
# A switch box or a branch of the tester that reads high, or leaks.
BOX = "box"
SWAPPED_CONNECTORS = "swapped connectors"
CONNECTOR = "connector"
PLUG_SWAP = "plug swap"
# A few readings that the network, from a line's own labels, puts down to the tester.
TESTER_CHANNEL = "tester channel"
STILL_CONNECTED = "equipment connected"
# Fluid or corrosion in one plug, fluid in several that lie together, and a damaged bundle.
PLUG, SPILL, BUNDLE = "plug", "spill", "bundle"
PART = "part"
SHORT_CIRCUIT = "short"
CROSSING = "crossing"
WIRE_DAMAGE = "wire"
LEAK = "leak"
# A failed hipot test.
BREAKDOWN = "breakdown"
UNEXPLAINED = "unexplained"
KINDS = (
    WHOLE_TEST,
    BOX_DOWN,
    BOX,
    SWAPPED_CONNECTORS,
    CONNECTOR,
    PLUG_SWAP,
    TESTER_CHANNEL,
    STILL_CONNECTED,
    SPILL,
    PLUG,
    BUNDLE,
    PART,
    SHORT_CIRCUIT,
    CROSSING,
    WIRE_DAMAGE,
    LEAK,
    BREAKDOWN,
    UNEXPLAINED,
)

_OWN_NAMES = {
    WHOLE_TEST: "test set-up",
    STILL_CONNECTED: "equipment connected",
    SPILL: "spill",
    PLUG: "damaged plug",
    BUNDLE: "damaged bundle",
    PART: "faulty part",
}
# The `where` of a fault of the whole test.
THE_WHOLE_TEST = "the whole test"


class Level(StrEnum):
    """A sort of group that can fail as one, from the widest."""

    TEST = "test"
    # A switch box, or any equipment above the connectors.
    BOX = "box"
    CONNECTOR = "connector"
    PLUG = "plug"
    NEAR_PLUGS = "near plugs"
    BUNDLE = "bundle"


class Symptom(StrEnum):
    """How a group fails."""

    OPEN = "open"
    HIGH = "high"
    LEAKS = "leaks"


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
# A box, connector or plug: how many of its pins were tested, and how many one finding failed.
FINDING_GROUP: Columns = {
    "level": "str",
    "name": "str",
    "tested": "int64",
    "failed": "int64",
    "share": "float64",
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
        return _OWN_NAMES.get(self.kind, PLAIN_NAMES[self.diagnosis])


@dataclass(frozen=True, eq=False)
class Diagnosis:
    # For each tested node: `node`, `label`, `confidence` and, where it failed, `PROBABILITIES`.
    nodes: pd.DataFrame
    # In the order of the work list.
    findings: tuple[Finding, ...]
    # `node`, `partner`, `score`, `meta_path`, `weight`, and the rank of the `finding` they share.
    associations: pd.DataFrame
    # Nodes with a reading that neither passed nor failed.
    inconclusive: tuple[str, ...]
