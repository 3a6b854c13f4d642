"""A tester's program from the requirements, and what a given program leaves out."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.evidence import Evidence, at_test_voltage
from faultgraph_rules.wiring.proof.proof import Owed, all_owed, kinds_read, prove
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_rules.wiring.rows import as_rows
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import ALL, CONTINUITY, INSULATION, ISOLATION, READINGS

_IDENTITY = ["node", "other", "kind", "against"]


def smallest_program(
    design: Netlist,
    kinds: Collection[str],
    required: Required,
    evidence: Sequence[Evidence] = (),
    retests: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The `retests`, and the fewest readings that show what they and the evidence don't."""
    rows = table(READINGS) if retests is None else retests

    def still_owed(of: Collection[str]) -> pd.DataFrame:
        owed = all_owed(prove(design, of, [*evidence, Evidence(design, as_rows(rows))]))
        readings = [(one.node, one.other, one.kind, one.against) for one in owed if one.kind]
        return table(READINGS, pd.DataFrame(readings, columns=_IDENTITY)).drop_duplicates()

    rows = pd.concat([rows, still_owed({*kinds} - {ISOLATION})], ignore_index=True)
    if ISOLATION in kinds:
        # One reading against all shows a net's insulation and its isolation.
        rows.loc[(rows["kind"] == INSULATION) & rows["other"].isna(), "against"] = ALL
        rows = pd.concat([rows, still_owed(kinds)], ignore_index=True)
    rows = rows.drop_duplicates(_IDENTITY, ignore_index=True)
    volts = rows["kind"].map(required.volts).astype(float)
    return with_limits(rows, design.topology).assign(volts=volts)


def audit(design: Netlist, required: Required, program: pd.DataFrame) -> list[Owed]:
    """What is still owed once every row of the program has passed."""
    # A row that only a miswired harness can pass shows nothing.
    joined = with_limits(program, design.topology)["joined"].to_numpy(bool)
    wired = design.pins[design.wired]
    miswired = (program["kind"] == CONTINUITY) & program["other"].notna() & ~joined
    miswired &= program["node"].isin(wired) | program["other"].isin(wired)
    rows = as_rows(program)
    kinds = {*required.kinds, *kinds_read(Evidence(design, rows), np.zeros_like(design.wired))}
    counted = rows[~miswired.to_numpy() & at_test_voltage(rows, required)]
    return all_owed(prove(design, kinds, [Evidence(design, counted)]))
