"""A tester's program from the requirements, and what a given program leaves out."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.builds import is_on_its_pins
from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.evidence import Evidence, pins_reached
from faultgraph_rules.wiring.proof.proof import Owed, all_owed, kinds_read, prove
from faultgraph_rules.wiring.proof.requirements import Demands, Required
from faultgraph_rules.wiring.rows import as_rows
from faultgraph_schema.tables import is_among, table
from faultgraph_schema.wiring.tables import ALL, CONTINUITY, INSULATION, ISOLATION, READINGS

_IDENTITY = ["node", "other", "kind", "against", "operated"]
_LIMIT_DIGITS = 3


def smallest_program(
    design: Netlist,
    demands: Demands,
    required: Required,
    evidence: Sequence[Evidence] = (),
    inspected: Collection[str] = (),
    retests: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """The `retests`, and the fewest readings that show what they and the evidence don't."""
    rows = _at_volts(table(READINGS) if retests is None else retests, required)

    def with_owed(rows: pd.DataFrame, kinds: Collection[str]) -> pd.DataFrame:
        passed = [*evidence, Evidence(design, as_rows(rows), required.volts)]
        owed = all_owed(prove(design, replace(demands, kinds=kinds), passed, inspected))
        more = pd.DataFrame([one for one in owed if one.kind], columns=Owed._fields)
        rows = pd.concat([rows, table(READINGS, more[_IDENTITY])])
        return _at_volts(rows.drop_duplicates(_IDENTITY, ignore_index=True), required)

    rows = with_owed(rows, {*demands.kinds} - {ISOLATION})
    if ISOLATION in demands.kinds:
        # One reading against all shows a net's insulation and its isolation.
        rows.loc[(rows["kind"] == INSULATION) & rows["other"].isna(), "against"] = ALL
        rows = with_owed(_at_volts(rows, required), demands.kinds)
    if not required.stated and INSULATION not in demands.kinds and (rows["against"] == ALL).any():
        # An airframe that has been read against all has had insulation, and then owes all of it.
        demands = replace(demands, kinds={*demands.kinds, INSULATION})
        return smallest_program(design, demands, required, evidence, inspected, retests)
    if required.across_zones and (rows["against"] == ALL).any() and not design.hooked_up.any():
        rows = pd.concat([rows, _on_every_plug(design, rows)], ignore_index=True)
    return _with_round_limits(_at_volts(rows, required), design)


def _at_volts(rows: pd.DataFrame, required: Required) -> pd.DataFrame:
    """Each at its failure's voltage or the required one, whichever is more."""
    volts = np.fmax(rows["volts"], rows["kind"].map(required.volts).astype(float))
    for_shorts = (rows["kind"] == INSULATION) & ((rows["against"] == ALL) | rows["other"].notna())
    at_least = np.where(for_shorts, required.volts.get(ISOLATION, np.nan), np.nan)
    return rows.assign(volts=np.fmax(volts, at_least))


def _on_every_plug(design: Netlist, rows: pd.DataFrame) -> pd.DataFrame:
    """With no hook-up, only a reading on a plug shows that it was among "all"."""
    reached = pins_reached(design, as_rows(rows), design.hooked_up)
    more = []
    for pin in np.flatnonzero(design.wired & ~design.grounded):
        on_its_net = design.reachable & (design.net == design.net[pin])
        if not (reached & on_its_net).any():
            reached |= design.plug == design.plug[pin]
            more.append({"node": design.pins[pin], "kind": ISOLATION, "against": ALL})
    return table(READINGS, more)


def _with_round_limits(rows: pd.DataFrame, design: Netlist) -> pd.DataFrame:
    """Rounded towards the strict side, so that a tester's bare pass meets our own limits."""
    known = is_on_its_pins(rows, design.topology)
    removed = rows[~known].fillna({"min_ohms": design.topology.min_insulation_ohms})
    rows = pd.concat([with_limits(rows[known], design.topology), removed]).sort_index()
    least = {name: _rounded(rows[name], np.ceil) for name in ("min_ohms", "min_value")}
    most = {name: _rounded(rows[name], np.floor) for name in ("max_ohms", "max_value")}
    # A range that is narrower than the rounding stays as it is.
    narrow = (least["min_ohms"] >= most["max_ohms"]) | (least["min_value"] >= most["max_value"])
    return rows.assign(
        **{name: rows[name].where(narrow, to) for name, to in (least | most).items()}
    )


def _rounded(limits: pd.Series, towards: np.ufunc) -> pd.Series:
    finite = limits.where(np.isfinite(limits) & (limits > 0))
    step = 10.0 ** (np.floor(np.log10(finite)) + 1 - _LIMIT_DIGITS)
    rounded = towards((finite / step).round(6)) * step
    written = {limit: float(f"{limit:.{_LIMIT_DIGITS}g}") for limit in rounded.dropna().unique()}
    return rounded.map(written).fillna(limits)


def audit(
    design: Netlist,
    demands: Demands,
    required: Required,
    program: pd.DataFrame,
    evidence: Sequence[Evidence] = (),
    inspected: Collection[str] = (),
) -> list[Owed]:
    """What is still owed once every row of the program has passed, beside that evidence."""
    program = table(READINGS, program)
    known = is_on_its_pins(program, design.topology)
    limited = pd.concat([with_limits(program[known], design.topology), program[~known]])
    # A row that only a miswired harness can pass shows nothing.
    wired = design.pins[design.wired]
    miswired = (limited["kind"] == CONTINUITY) & limited["other"].notna()
    miswired &= limited["joined"].ne(True)
    miswired &= is_among(limited["node"], wired) | is_among(limited["other"], wired)
    rows = as_rows(limited[~miswired])
    kinds = {*demands.kinds, *Demands.of(required, kinds_read(rows)).kinds}
    reach = pins_reached(design, rows, design.hooked_up) if required.across_zones else None
    passed = [*evidence, Evidence(design, rows, required.volts, reach=reach)]
    return all_owed(prove(design, replace(demands, kinds=kinds), passed, inspected))
