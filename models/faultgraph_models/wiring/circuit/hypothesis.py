"""A fault as an edit of the circuit, and the cause that the chosen ones become."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Self

from faultgraph_schema.wiring.findings import Level, Symptom

# Work on a larger net, such as a ground, keeps to the pins that a fault touches.
SMALL_NET = 16

Pairs = tuple[tuple[int, int], ...]


@dataclass(frozen=True, slots=True)
class Place:
    # A node type of the graph, and the numbers of some of those.
    of: str
    parts: tuple[int, ...]
    # The conductor that is meant, or -1.
    wire: int = -1


@dataclass(eq=False, slots=True)
class Hypothesis:
    kind: str
    diagnosis: str
    # Where it lies. With several, it would read the same in each.
    places: tuple[Place, ...]
    # Which form it takes, such as "dirty" or "mirrored".
    form: str
    # -log of its chance, before any reading is seen.
    prior: float
    # The nodes that it acts on.
    pins: tuple[int, ...]
    # What it occupies. Two faults can't share any of it.
    slots: tuple[Hashable, ...]

    # The chances that it leaves a pin of `loose` open, or with a high resistance.
    open: float = 0.0
    high: float = 0.0
    # Channels whose contact is poor. If `scrambled`, they touch one another's cavities.
    loose: tuple[int, ...] = ()
    scrambled: bool = False
    # Channels, each with the cavity that its lead meets.
    leads: Pairs = ()
    # Cavities, each with the contact that it holds.
    moves: Pairs = ()
    # Contacts that are parted from the rest of their nets, as `open` and `high` say.
    cut: frozenset[int] = frozenset()
    # Contacts that it parts from the resistors, coils and diodes of their nets.
    off_parts: tuple[int, ...] = ()
    # A net that leaks, and two that touch.
    leak: int | None = None
    bridge: tuple[int, int] | None = None
    # Whether the nets that it joins fail insulation. Against ground alone, they don't.
    shows: bool = False

    # Where a whole group fails in one way: its sort, and the way.
    level: Level | None = None
    symptom: Symptom | None = None
    # Checks that it fails directly, each by itself: as `open` and `high` say, or `leaky`.
    struck: tuple[int, ...] = ()
    leaky: float = 0.0
    # Checks at its loose channels that read too far from the rest to be its doing.
    spares: frozenset[int] = frozenset()

    # Filled in by the likelihood: its nets, the checks that it bears on, the failed ones that it
    # may explain, and what the passed ones cost it when it was last tried.
    nets: frozenset[int] = frozenset()
    checks: frozenset[int] = frozenset()
    near: list[int] = field(default_factory=list)
    against: float = 0.0

    def key(self) -> Hashable:
        chances = self.open, self.high, self.leaky
        return self.kind, self.slots, self.leads, self.moves, self.shows, chances


@dataclass(frozen=True, eq=False)
class Cause:
    # The likeliest first, then those that tie with it: of its class, or groups that read alike.
    faults: list[Hypothesis]
    # Numbers of readings, as `RunGraph.read` has them.
    explains: list[int]
    # That its class and one of its places are right, and that its class is.
    confidence: float
    class_confidence: float
    # The nodes that must be seen again once it is repaired.
    retest: set[int]
    contradicted_by: list[int] = field(default_factory=list)
    runner_up: str | None = None
    # How many findings are like it, where so many suggest a cause that no group explains.
    one_of_many: int = 0

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(place for fault in self.faults for place in fault.places))

    def take(self, other: Self) -> None:
        """Account for another cause's readings too."""
        self.explains.extend(other.explains)
        self.retest.update(other.retest)
