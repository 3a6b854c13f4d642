"""One entry of the work list, before it is put into words."""

from dataclasses import dataclass, field
from typing import Self

from faultgraph_models.wiring.circuit.fault import Fault, Place


@dataclass(frozen=True, eq=False)
class Cause:
    # The likeliest first, then those of its class that tie with it.
    faults: list[Fault]
    # Numbers of readings, as `RunView.read` has them.
    explains: list[int]
    # That its class and one of its places are right, and that its class is.
    confidence: float
    class_confidence: float
    # The nodes that must be seen again once it is repaired.
    retest: set[int]
    contradicted_by: list[int] = field(default_factory=list)
    runner_up: str | None = None

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(place for fault in self.faults for place in fault.places))

    def take(self, other: Self) -> None:
        """Account for another cause's readings too."""
        self.explains.extend(other.explains)
        self.retest.update(other.retest)
