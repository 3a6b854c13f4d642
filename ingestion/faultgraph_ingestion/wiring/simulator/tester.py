"""What a tester measures on a harness, and which fault each failure is owed to.

Values are relative to the default limits: ohms for continuity and isolation, and megohms for
insulation. A reading through parts has its own ohms, or volts.
"""

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator import conditions as ways
from faultgraph_ingestion.wiring.simulator.harness import NO_CAUSE, SimulatedHarness
from faultgraph_rules.wiring.design.proofs import PartCheck, part_checks
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, INSULATION, ISOLATION

_ALONE = -1


def measure(
    harness: SimulatedHarness, given: ways.RunConditions, rng: np.random.Generator
) -> pd.DataFrame:
    """A row for each reading: `node`, `other` or -1, `kind`, `value` and `cause`."""
    by_node = given.way == ways.BY_NODE or not harness.ends.size
    group = harness.group[harness.pins]
    pins = harness.pins if by_node else harness.pins[np.bincount(group)[group] > 1]
    # A partial test takes whole plugs, and the rest of their nets.
    plug, plugs = pd.factorize(harness.topology.nodes["plug"])
    chosen = pins[(rng.random(len(plugs)) < given.coverage)[plug[pins]]]
    pins = pins[np.isin(harness.group[pins], harness.group[chosen])]
    first = pd.Series(pins).groupby(harness.net[pins]).transform("first").to_numpy()

    joins = _joins(harness)
    if by_node:
        parts = [_each_node(harness, given, pins, rng)]
    else:
        parts = [_continuity(harness, given, first[first != pins], pins[first != pins], rng)]
    if len(harness.topology.parts):
        parts.append(_parts(harness, pins, rng))
    if given.way != ways.CONTINUITY:
        insulated = pins if by_node else np.unique(first)
        parts.append(
            _insulation(harness, given, insulated[~harness.grounded[insulated]], joins, rng)
        )
    if given.way == ways.SCAN and not by_node:
        found = joins[joins["node"].isin(pins) & (joins["node"] < joins["other"])]
        found = found[
            ~pd.DataFrame(np.sort(harness.net[found[["node", "other"]]])).duplicated().values
        ]
        parts.append(found.assign(kind=ISOLATION, value=_wire_ohms(given, len(found), rng)))
    return pd.concat(parts, ignore_index=True)


def _wire_ohms(given: ways.RunConditions, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.minimum(rng.lognormal(np.log(given.wire_ohms), 0.45, count), 1.9)


def _continuity(
    harness: SimulatedHarness,
    given: ways.RunConditions,
    near: np.ndarray,
    far: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """From channel to channel. A channel read against itself shows only its own contact's state."""
    reached, channels = harness.reached(), np.array([near, far])
    sound, touching = (harness.pieces(most)[reached[channels]] for most in (0, 1e12))
    net = harness.net[reached[near]]
    around = harness.through_parts(*reached[channels]) if len(harness.part_values) else np.inf
    wired = np.select(
        [sound[0] == sound[1], touching[0] == touching[1]], [0, _damage(harness)[net]], around
    )
    at_home = np.where(net == harness.net[near], harness.crimp_ohms[reached[near]], np.inf)
    wired = np.where(near == far, at_home, wired)

    contact = harness.contact_ohms[channels].max(axis=0)
    astray = harness.net[reached[channels]] != harness.net[channels]
    # The fault nearest to the tester hides those behind it.
    cause = _first_of(
        *harness.contact_cause[channels],
        *np.where(astray & (wired > 0), harness.lead_cause[channels], NO_CAUSE),
        *np.where(astray & (wired > 0), harness.held_cause[harness.lead[channels]], NO_CAUSE),
        np.where(wired > 0, harness.wire_cause[net], NO_CAUSE),
        np.where(wired > 0, harness.bridge_cause[net], NO_CAUSE),
        *harness.offset_cause[channels],
    )
    offset = harness.offset_ohms[channels].sum(axis=0)
    value = _wire_ohms(given, len(near), rng) + wired + contact + offset
    return pd.DataFrame(
        {"node": near, "other": far, "kind": CONTINUITY, "value": value, "cause": cause}
    )


def _damage(harness: SimulatedHarness) -> np.ndarray:
    """By net, its worst crimp or wire."""
    damage = np.zeros(harness.size)
    np.maximum.at(damage, harness.net, harness.crimp_ohms)
    np.maximum.at(damage, harness.net[harness.ends[0]], harness.end_ohms)
    return damage


def _parts(harness: SimulatedHarness, pins: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """The readings that show the parts, on those pins. `through` marks them."""
    netlist, parts = harness.netlist, harness.netlist.parts
    checks = pd.DataFrame(part_checks(netlist), columns=list(PartCheck._fields), dtype="str")
    checks = checks.drop_duplicates(["node", "other", "kind"])
    checks = checks[np.isin(netlist.places(checks["node"]), pins)]
    near, far = (netlist.places(checks[end]) for end in ("node", "other"))
    stud = harness.ends[0, harness.ends[1] == len(netlist.conductor_names) - 1].max(initial=0)
    channels = np.array([near, np.where(far < 0, stud, far)])
    contacts, piece = harness.reached()[channels], harness.pieces(1e12)
    is_diode = checks["kind"].to_numpy() == DIODE

    damage = np.nan_to_num(_damage(harness), posinf=0)[harness.net[contacts]]
    added = harness.contact_ohms[channels].sum(axis=0) + (damage * ~harness.grounded[contacts]).sum(
        axis=0
    )
    added += harness.offset_ohms[channels].sum(axis=0)
    with np.errstate(invalid="ignore"):
        sound = SimulatedHarness(harness.topology).through_parts(*channels)
        wires = netlist.nominal.between(*channels) - sound
    ohms = harness.through_parts(*contacts) * rng.normal(1, 0.01, len(near))
    ohms += added + np.nan_to_num(wires, posinf=0) + rng.uniform(0.02, 0.2, len(near))
    diodes = zip(*piece[[parts.near, parts.far]][:, parts.diode].tolist(), strict=True)
    drop = dict(zip(diodes, harness.part_values[parts.diode], strict=True))
    # A diode is read with a milliamp.
    volts = np.array([drop.get((a, k), np.inf) for a, k in piece[contacts].T.tolist()])
    volts = np.fmin(volts + added / 1000, np.where(is_diode, ohms / 1000, np.inf))

    astray, nets = harness.net[contacts] != harness.net[channels], harness.net[contacts]
    cause = _first_of(
        *harness.contact_cause[channels],
        *np.where(astray, harness.lead_cause[channels], NO_CAUSE),
        *np.where(astray, harness.held_cause[harness.lead[channels]], NO_CAUSE),
        harness.part_cause[harness.group[near]],
        *harness.wire_cause[nets],
        *harness.bridge_cause[nets],
        *harness.offset_cause[channels],
    )
    value = np.where(is_diode, volts, ohms)
    rows = {"node": near, "other": far, "kind": checks["kind"].to_numpy(), "value": value}
    return pd.DataFrame(rows).assign(cause=cause, through=True)


def _each_node(
    harness: SimulatedHarness, given: ways.RunConditions, pins: np.ndarray, rng: np.random.Generator
) -> pd.DataFrame:
    """A wire is read from end to end. On a larger net other paths hold, so a pin shows itself."""
    both_ends = pd.Series(pins).groupby(harness.net[pins]).transform("sum").to_numpy()
    far = np.where(harness.pins_on_net[pins] == 2, both_ends - pins, pins)
    rows = _continuity(harness, given, np.minimum(pins, far), np.maximum(pins, far), rng)
    return rows.assign(node=pins, other=_ALONE)


def _joins(harness: SimulatedHarness) -> pd.DataFrame:
    """Each two live channels of different nets that touch, both ways round, with the cause."""
    reached = harness.reached()
    live = harness.pins[np.isfinite(harness.contact_ohms[harness.pins])]
    channels = pd.DataFrame({"node": live, "piece": harness.pieces(1e12)[reached[live]]})
    channels = channels.assign(net=harness.net[live]).drop_duplicates(["piece", "net"])
    pairs = channels.merge(channels.rename(columns={"node": "other"}), on="piece")
    apart = harness.group[pairs["node"]] != harness.group[pairs["other"]]
    ends = pairs.loc[apart, ["node", "other"]]
    both = ends.to_numpy().T
    nets = harness.net[reached[both]]
    astray = nets != harness.net[both]
    cause = _first_of(
        np.where(nets[0] != nets[1], harness.bridge_cause[nets[0]], NO_CAUSE),
        *np.where(astray, harness.lead_cause[both], NO_CAUSE),
        *np.where(astray, harness.held_cause[harness.lead[both]], NO_CAUSE),
    )
    return ends.assign(cause=cause)


def _insulation(
    harness: SimulatedHarness,
    given: ways.RunConditions,
    pins: np.ndarray,
    joins: pd.DataFrame,
    rng: np.random.Generator,
) -> pd.DataFrame:
    sound = np.maximum(rng.lognormal(np.log(given.insulation_megohms), 0.7, len(pins)), 110)
    sound *= harness.dampness[harness.group[pins]]
    # A net's leak shows on whichever live channels reach it.
    live = harness.pins[np.isfinite(harness.contact_ohms[harness.pins])]
    reached = harness.net[harness.reached()[live]]
    leaks = pd.DataFrame(
        {"value": harness.leak_megohms[reached], "cause": harness.leak_cause[reached]}
    )
    found = [leaks.assign(net=harness.group[live])]
    if given.against_all:
        found.append(joins[["cause"]].assign(value=0.0, net=harness.group[joins["node"]]))
    worst = pd.concat(found).sort_values("value", kind="stable").drop_duplicates("net")
    shown = worst.set_index("net").reindex(harness.group[pins])
    is_own = shown["value"].to_numpy() < sound
    return pd.DataFrame(
        {
            "node": pins,
            "other": _ALONE,
            "kind": INSULATION,
            "value": np.fmin(sound, shown["value"].to_numpy()),
            "cause": np.where(
                is_own, shown["cause"], harness.damp_cause[harness.group[pins]]
            ).astype(int),
        }
    )


def _first_of(*causes: np.ndarray) -> np.ndarray:
    return np.select([cause != NO_CAUSE for cause in causes], causes, NO_CAUSE)
