"""What a log of failures only leaves out, and so says has passed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.netlist import NO_NET, nets
from faultgraph_rules.wiring.outcomes import of_absent_options
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import (
    ALL,
    CONTINUITY,
    HIPOT,
    INSULATION,
    ISOLATION,
    PASS,
    READINGS,
    UNLISTED,
    Topology,
)

_WHAT_IS_READ = ["node", "other", "kind", "against", "volts", "unit", "operated"]
_WHAT_IS_READ += ["min_ohms", "max_ohms", "min_value", "max_value"]


class NotWhole(Enum):
    """Why a list can't be taken for all the failures of a whole test."""

    CUT_SHORT = auto()
    COUNTS_MORE_ERRORS = auto()
    NO_END = auto()
    TELLS_OF_OTHERS = auto()


@dataclass(frozen=True)
class KindsTested:
    """What a log's header says was tested."""

    # It tested no other kinds than these. Empty where it doesn't say.
    only: frozenset[str] = frozenset()
    # Those that it surely tested, each with its voltage or NaN.
    surely: Mapping[str, float] = field(default_factory=dict)


ANY_TEST = KindsTested()


def why_not_whole(
    failures: int, errors_counted: int | None, *, cut_short: bool, ended: bool, other_alarms: bool
) -> NotWhole | None:
    """Only the list of a whole test passes what it leaves out.

    A test `ended` if its log has a verdict, or the user says that it lists failures only.
    `other_alarms` are lines that tell of a failure and name no pin.
    """
    if cut_short:
        return NotWhole.CUT_SHORT
    if (errors_counted or 0) > failures:
        return NotWhole.COUNTS_MORE_ERRORS
    if not ended and errors_counted is None:
        return NotWhole.NO_END
    return NotWhole.TELLS_OF_OTHERS if other_alarms else None


def unlisted(
    listed: pd.DataFrame,
    topology: Topology,
    program: pd.DataFrame | None,
    scope: KindsTested = ANY_TEST,
) -> pd.DataFrame:
    """The readings of its program that it doesn't list, on pins that its hook-up reaches.

    `listed` has each row's first pin as `source`.
    """
    net = nets(topology)
    # A pin with no wire is a net of its own.
    net = net.mask(net == NO_NET, -pd.Series(np.arange(1, len(net) + 1), index=net.index))
    hooked = topology.nodes.loc[topology.nodes["equipment"].notna(), "node"]
    reached = net[net.index.isin(hooked)] if len(hooked) else net
    if program is None:
        program = _least_program(listed, net, reached, scope, wireless=topology.joins_nothing)
    ends = program["node"], program["other"].fillna(program["node"])
    passed = ends[0].isin(reached.index) & ends[1].isin(reached.index)
    passed &= ~_in_doubt(program, listed, net)
    if scope.only:
        passed &= program["kind"].isin([*scope.only, *listed["kind"].unique()])
    rows = table(READINGS, program[passed])[_WHAT_IS_READ].drop_duplicates()
    rows = table(READINGS, rows.assign(qualifier=UNLISTED, status=PASS))
    return rows[~of_absent_options(rows, topology)]


def _least_program(
    listed: pd.DataFrame, net: pd.Series, reached: pd.Series, scope: KindsTested, *, wireless: bool
) -> pd.DataFrame:
    """With no word of the program: all continuity, and what the log lists or surely tested."""
    pins = reached.index.to_series()
    if wireless:
        parts = [pd.DataFrame({"node": pins, "kind": CONTINUITY})]
    else:
        # Each net is read from the pin that most of its listed rows start at, or else its first.
        rows = listed[(listed["kind"] == CONTINUITY) & listed["other"].notna()]
        starts = rows["source"].fillna(rows["node"]).sort_values().value_counts().index.to_series()
        sound = pins[~pins.isin(_nodes(listed[listed["kind"] == CONTINUITY]))].sort_values()
        starts = pd.concat([starts, sound])
        start = reached.map(starts.groupby(starts.map(net)).first()).astype("str").dropna()
        pin = pins[start.index].astype("str")
        pairs = {"node": pin.where(pin < start, start), "other": pin.where(pin > start, start)}
        parts = [pd.DataFrame(pairs | {"kind": CONTINUITY})[pin != start]]
    leaks = listed[listed["kind"] == INSULATION]
    if len(leaks):
        shared = {
            name: leaks[name].iloc[0] if leaks[name].nunique(dropna=False) == 1 else None
            for name in ("against", "volts")
        }
        parts.append(pd.DataFrame({"node": pins, "kind": INSULATION, **shared}))
    for kind in (HIPOT,) if len(leaks) else (HIPOT, INSULATION):
        if kind in scope.surely:
            parts.append(pd.DataFrame({"node": pins, "kind": kind, "volts": scope.surely[kind]}))
    return table(READINGS, pd.concat(parts))


def _in_doubt(program: pd.DataFrame, listed: pd.DataFrame, net: pd.Series) -> pd.Series:
    """The rows of the program that a listed row is, or may be in other words."""

    def identity(rows: pd.DataFrame) -> pd.Series:
        node, other = rows["node"], rows["other"].fillna("")
        first, second = node.where(node > other, other), node.where(node < other, other)
        return rows["kind"] + "\n" + first + "\n" + second

    def on_nets_of(rows: pd.DataFrame) -> pd.Series:
        nets = _nodes(rows).map(net)
        return program["node"].map(net).isin(nets) | program["other"].map(net).isin(nets)

    doubted = identity(program).isin(identity(listed))
    strays = listed[~identity(listed).isin(identity(program))]
    for kind, rows in pd.concat([strays, listed[listed["kind"] == INSULATION]]).groupby("kind"):
        same_kind = program["kind"] == kind
        if kind == CONTINUITY:
            # A branch that isn't named may be sound, but its pin is all that the row can vouch for.
            pins = _nodes(rows)
            doubted |= same_kind & (program["node"].isin(pins) | program["other"].isin(pins))
        elif kind != ISOLATION:
            doubted |= same_kind & on_nets_of(rows)
    joins = listed[listed["kind"] == ISOLATION]
    return doubted | ((program["against"] == ALL) & on_nets_of(joins))


def _nodes(rows: pd.DataFrame) -> pd.Series:
    return pd.concat([rows["node"], rows["other"]]).dropna()
