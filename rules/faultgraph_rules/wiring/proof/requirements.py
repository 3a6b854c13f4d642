"""What an aircraft's owner may require to be shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from faultgraph_rules.wiring.design.netlist import NO_PIN
from faultgraph_schema.wiring.tables import CONTINUITY, HIPOT, INSULATION, ISOLATION

KINDS_OF_TEST = (CONTINUITY, INSULATION, ISOLATION, HIPOT)
# Two more kinds of requirement, which hold wherever the design gives rise to them.
PART, INSPECTION = "part", "inspection"
# In place of a pin or a `side`, the far end of a reading against ground.
STRUCTURE = NO_PIN


@dataclass(frozen=True)
class Required:
    """What an aircraft's owner asks of every airframe, beside continuity."""

    kinds: tuple[str, ...] = ()
    # The least test voltage, by the kind of test.
    volts: Mapping[str, float] = field(default_factory=dict)
