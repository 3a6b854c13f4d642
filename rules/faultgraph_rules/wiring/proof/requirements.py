"""What an aircraft's owner requires, and what that comes to for one airframe."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from faultgraph_rules.wiring.design.netlist import NO_PIN
from faultgraph_schema.wiring.tables import CONTINUITY, HIPOT, INSULATION, ISOLATION

KINDS_OF_TEST = (CONTINUITY, INSULATION, ISOLATION, HIPOT)
# Isolation within each hook-up, which is owed unless it is waived. And the word that drops all.
SHORTS, NONE = "shorts", "none"
# More kinds of requirement, which hold wherever the design gives rise to them.
PART, BREAKER, REMOVAL, INSPECTION = "part", "breaker", "removal", "inspection"
# In place of a pin or a `side`, the far end of a reading against ground.
STRUCTURE = NO_PIN


@dataclass(frozen=True)
class Required:
    """What an aircraft's owner asks of every airframe, beside continuity."""

    kinds: tuple[str, ...] = ()
    # The least test voltage, by the kind of test.
    volts: Mapping[str, float] = field(default_factory=dict)
    shorts: bool = True
    # Until the owner has spoken, an airframe also owes each kind of test that it has had.
    stated: bool = False

    @property
    def across_zones(self) -> bool:
        """Whether every two nets must have been on the tester together."""
        return ISOLATION in self.kinds

    def changed(
        self, add: Collection[str], drop: Collection[str], volts: Mapping[str, float]
    ) -> "Required":
        """With those kinds added and dropped. A voltage of 0 is taken away."""
        dropped = {*drop, *KINDS_OF_TEST, SHORTS} if NONE in [*add, *drop] else {*drop}
        if SHORTS in dropped:
            dropped.add(ISOLATION)
        kinds = ({*self.kinds} - dropped | {*add}) & {INSULATION, ISOLATION, HIPOT}
        kept = {kind: least for kind, least in self.volts.items() if kind not in dropped}
        return Required(
            tuple(sorted(kinds)),
            {kind: float(least) for kind, least in (kept | dict(volts)).items() if least},
            bool({SHORTS, ISOLATION} & {*add}) or (self.shorts and SHORTS not in dropped),
            stated=self.stated or bool(add or drop),
        )

    def asks_less_than(self, other: "Required") -> bool:
        """Whether it lacks a kind of test, or some of a voltage, that the other has."""
        lower = any(self.volts.get(kind, 0) < least for kind, least in other.volts.items())
        return lower or not {*other.kinds} <= {*self.kinds} or (other.shorts and not self.shorts)


@dataclass(frozen=True, eq=False)
class Demands:
    """What one airframe must show, beside what its design asks of every airframe."""

    kinds: Collection[str]
    # The pins that were on the tester together. With none, every two nets must be shown apart.
    zones: Sequence[np.ndarray] = ()
    # The ends of wires that an earlier revision had.
    removed: Sequence[tuple[str, str]] = ()

    @classmethod
    def of(cls, required: Required, had: Collection[str] = ()) -> "Demands":
        """For an airframe that has had those kinds of test, in one hook-up."""
        kinds = {*required.kinds, *(() if required.stated else had)}
        return cls(kinds | {ISOLATION} if required.shorts else kinds)
