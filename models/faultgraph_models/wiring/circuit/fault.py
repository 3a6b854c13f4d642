"""A fault, as an edit of the circuit."""

from collections.abc import Hashable
from dataclasses import dataclass, field

Pairs = tuple[tuple[int, int], ...]


@dataclass(frozen=True, slots=True)
class Place:
    # A node type of the graph, and the numbers of some of those.
    of: str
    parts: tuple[int, ...]
    # The conductor that is meant, or -1.
    wire: int = -1


@dataclass(eq=False, slots=True)
class Fault:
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

    # Filled in by the likelihood: its nets, the checks that it bears on, the failed ones that it
    # may explain, and what the passed ones cost it when it was last tried.
    nets: frozenset[int] = frozenset()
    checks: frozenset[int] = frozenset()
    near: list[int] = field(default_factory=list)
    against: float = 0.0

    def key(self) -> Hashable:
        return self.kind, self.slots, self.leads, self.moves, self.open, self.high, self.shows
