"""The airframes of one design in the order of their first tests, with their readings and faults."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.netlist import NO_NET, nets
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import classes, findings
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.fleet import (
    BUNDLE,
    EQUIPMENT,
    FACT,
    OF_TESTER,
    PIN,
    PLUG,
    SAMPLE,
    STATED,
    TESTER,
    PatternScope,
)

# A person found the tester's contact at fault, where the model had blamed the aircraft.
CONTACT = "contact"
# The kind of a fault whose class a person has changed.
_KINDS = {
    classes.TESTER_CONNECTION: CONTACT,
    classes.SWAPPED_PLUGS: findings.PLUG_SWAP,
    classes.CROSSED_PINS: findings.CROSSING,
    classes.DAMAGED_WIRE: findings.WIRE_DAMAGE,
    classes.SHORT: findings.SHORT_CIRCUIT,
}


def sample(judged: pd.DataFrame, design: t.Topology) -> pd.DataFrame:
    """What the fleet needs of one run's readings. `design` holds that run's hook-up."""
    rows = judged[judged["kind"].isin([t.CONTINUITY, t.INSULATION])]
    other = rows["other"].fillna("")
    swap = (other != "") & (other < rows["node"])
    node, other = rows["node"].mask(swap, other), other.mask(swap, rows["node"])
    passed = rows["result"] == t.PASS
    # A meter's ceiling says that the insulation is at least that good.
    valued = (rows["qualifier"] == t.EXACT) | (
        (rows["qualifier"] == t.ABOVE) & (rows["kind"] == t.INSULATION)
    )
    connector = design.nodes.set_index("node")["equipment"]
    wires = design.wires.set_index("node")[["gauge", "length_metres", "material"]]
    made = (pd.util.hash_pandas_object(wires, index=False) % 2**16).groupby("node").sum()
    columns = {
        "made": sum(made.reindex(end, fill_value=0).to_numpy() for end in (node, other)) % 2**16,
        "node": node,
        "other": other,
        "kind": rows["kind"],
        "connector": connector.reindex(node).to_numpy(),
        "other_connector": connector.reindex(other).to_numpy(),
        "passed": passed,
        "ohms": rows["ohms"].where(passed & valued & (rows["ohms"] > 0)),
    }
    return table(SAMPLE, columns).drop_duplicates(["node", "other", "kind"], ignore_index=True)


class Line:
    """`designs` and `runs` come oldest first. A run has its `airframe`, that one's `name`, its own
    name as `run`, its `tester`, any `facts` and a sample.
    `faults` is as `fleet.FAULTS`. `testers` are
    those of the whole line, where these are only some of its airframes.
    """

    def __init__(
        self,
        designs: Sequence[t.Topology],
        runs: pd.DataFrame,
        samples: Sequence[pd.DataFrame],
        faults: pd.DataFrame,
        testers: Sequence[str] = (),
    ) -> None:
        self.design, self.runs = designs[-1], runs.reset_index(drop=True)
        self.testers = pd.Index([*testers, *runs["tester"].dropna()], dtype="str").unique()
        self.airframes = runs.drop_duplicates("airframe").set_index("airframe")
        self.size, self.names = len(self.airframes), self.airframes["name"].to_numpy(object)
        self.pins = _latest([_pins(design, n) for n, design in enumerate(designs)], "node")
        plugs = _latest([design.plugs for design in designs], "plug")
        self.plugs = plugs[plugs.index.isin(self.pins["plug"])]
        self.plug = self.plugs.index.get_indexer(self.pins["plug"])
        self._number(pd.concat(samples, ignore_index=True), list(map(len, samples)))
        self.faults = _classified(faults, self.airframes.index)

    def _number(self, rows: pd.DataFrame, sizes: list[int]) -> None:
        """The readings by numbers, with -1 for none. Each tester has connectors of its own."""
        run = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
        airframe = self.airframes.index.get_indexer(self.runs["airframe"])[run]
        tester = self.testers.get_indexer(self.runs["tester"])
        names = pd.Index(pd.concat([rows["connector"], rows["other_connector"]]).dropna().unique())
        # A run that names no tester is taken to be on the first.
        first_of_tester = len(names) * tester.clip(0)[run]
        self.connectors = pd.DataFrame(
            [(name, tester) for tester in list(self.testers) or [None] for name in names],
            columns=["name", "tester"],
        )
        self.readings = pd.DataFrame({"run": run, "airframe": airframe}).assign(
            insulation=rows["kind"] == t.INSULATION, **rows[["made", "passed", "ohms"]]
        )
        self.connector = np.full((self.size, len(self.pins)), -1, dtype=np.int32)
        for end, through in (("node", "connector"), ("other", "other_connector")):
            pin, connector = _places(rows[end], self.pins.index), _places(rows[through], names)
            connector = np.where(connector < 0, -1, connector + first_of_tester)
            self.readings[end], self.readings[through] = pin, connector
            # Backwards, so that an airframe's first test has the last word.
            at = np.flatnonzero(pin >= 0)[::-1]
            self.connector[airframe[at], pin[at]] = connector[at]

    @cached_property
    def connector_names(self) -> pd.Index:
        names = self.connectors["name"].astype("str")
        return pd.Index(
            names + OF_TESTER + self.connectors["tester"] if len(self.testers) > 1 else names
        )

    @cached_property
    def failed(self) -> pd.DataFrame:
        """Each `fault` with each `pin` that it failed."""
        nodes = self.faults["nodes"].explode()
        rows = pd.DataFrame({"fault": nodes.index, "pin": self.pins.index.get_indexer(nodes)})
        return rows[rows["pin"] >= 0]

    @cached_property
    def places(self) -> pd.DataFrame:
        """Where each `fault` may lie: the `name` of a pin, plug, piece of equipment or tester."""
        at = self.faults["at"].explode().dropna()
        named = pd.DataFrame(at.tolist(), at.index, ["of", "name"], dtype="str")
        named = named.rename_axis("fault").reset_index()
        airframe = self.faults["airframe"].to_numpy()
        tester = self.airframes["tester"].to_numpy()[airframe]

        at_pins = named[named["of"] == PIN]
        pins = at_pins[["fault"]].assign(pin=self.pins.index.get_indexer(at_pins["name"]))
        pins = pins[pins["pin"] >= 0]
        placed = self.failed["fault"].isin(pins["fault"])
        placed |= self.failed["fault"].isin(named.loc[~named["of"].isin([PIN, BUNDLE]), "fault"])
        fault, pin = pd.concat([pins, self.failed[~placed]]).to_numpy(int).T
        connector = self.connector[airframe[fault], pin]

        equipment = named[named["of"] == EQUIPMENT]
        if len(self.testers) > 1:
            whose = pd.Series(tester[equipment["fault"]], equipment.index, "str")
            equipment = equipment.assign(
                name=equipment["name"] + OF_TESTER + whose.fillna(self.testers[0])
            )
        parts = [
            (fault, PIN, self.pins.index[pin]),
            (fault, PLUG, self.plugs.index[self.plug[pin]]),
            (fault[connector >= 0], EQUIPMENT, self.connector_names[connector[connector >= 0]]),
            (self.faults.index, TESTER, tester),
        ]
        derived = (pd.DataFrame(dict(zip(named, part, strict=True))) for part in parts)
        every = pd.concat([*derived, equipment, named[named["of"] == PLUG]])
        return every.astype({"name": "str"}).dropna().drop_duplicates(ignore_index=True)

    @cached_property
    def facts(self) -> pd.DataFrame:
        """`STATED`, by each airframe's number. Its first log that states a fact has the word."""
        stated = zip(self.runs["airframe"], self.runs.get("facts", ()), strict=False)
        rows = [(airframe, *fact) for airframe, facts in stated for fact in facts]
        facts = table(STATED, pd.DataFrame(rows, columns=list(STATED)))
        facts["airframe"] = self.airframes.index.get_indexer(facts["airframe"])
        return facts[
            ~facts.assign(name=facts["name"].str.casefold()).duplicated(["airframe", "name"])
        ]

    def stating(self, scope: PatternScope) -> np.ndarray:
        """By airframe, whether it was tested under the fact of that scope."""
        facts = self.facts[self.facts["name"].str.casefold().isin(scope.members)]
        if scope.text is not None:
            holds = facts["text"].str.casefold() == scope.text
        elif scope.at_least is not None:
            holds = facts["number"] >= scope.at_least
        else:
            holds = facts["number"] <= scope.at_most
        return np.isin(np.arange(self.size), facts.loc[holds, "airframe"])

    def belonging(self, scope: PatternScope) -> np.ndarray:
        """The numbers of the faults in that scope."""
        if scope.of == FACT:
            stated = self.stating(scope)[self.faults["airframe"]]
            return np.flatnonzero(stated & self.faults["kind"].isin(scope.kinds))
        at = self.places[(self.places["of"] == scope.of) & self.places["name"].isin(scope.members)]
        named = np.bincount(at["fault"], minlength=len(self.faults)) >= scope.least
        return np.flatnonzero(named & self.faults["kind"].isin(scope.kinds))

    @cached_property
    def seen(self) -> dict[bool, np.ndarray]:
        """By airframe and pin: could a fault have shown in continuity (False), or in insulation?

        It could where a reading passed or one did show, and not behind a fault of the set-up.
        """
        airframe, pins = self.faults["airframe"].to_numpy(), self.failed
        shown = pins[~self.faults["set_up"].to_numpy()[pins["fault"]]]
        net, seen = pd.factorize(self.pins["net"])[0], {}
        for insulation in (False, True):
            rows = self.readings[
                self.readings["passed"] & (self.readings["insulation"] == insulation)
            ]
            # The last column takes the -1 of a reading that has no second pin.
            read = np.zeros((self.size, len(net) + 1), bool)
            read[rows["airframe"], rows["node"]] = read[rows["airframe"], rows["other"]] = True
            read[airframe[shown["fault"]], shown["pin"]] = True
            seen[insulation] = read[:, :-1]
        whole_nets, (rows, columns) = np.zeros_like(seen[True]), np.nonzero(seen[True])
        whole_nets[rows, net[columns]] = True
        return {False: seen[False], True: whole_nets[:, net]}

    def pin_words(self, nodes: Sequence[str]) -> str:
        """As in "P1 pins 3, 4 or P7 pin A"."""
        by_plug = self.pins[self.pins.index.isin(nodes)].groupby("plug")["pin"]
        return " or ".join(
            f"{plug} pin{'s' * (len(pins) > 1)} {', '.join(pins)}" for plug, pins in by_plug
        )


def _pins(design: t.Topology, number: int) -> pd.DataFrame:
    net = nets(design)
    pins = design.nodes.set_index("node").loc[net.index, ["plug", "pin"]]
    own = np.where(net == NO_NET, len(net) + np.arange(len(net)), net)
    gauge = design.wires.drop_duplicates("node").set_index("node")["gauge"]
    return pins.assign(net=own + (number << 32), gauge=gauge).reset_index(names="node")


def _latest(tables: list[pd.DataFrame], name: str) -> pd.DataFrame:
    return pd.concat(tables).drop_duplicates(name, keep="last").set_index(name)


def _places(names: pd.Series, among: pd.Index) -> np.ndarray:
    codes, distinct = pd.factorize(names)
    return np.append(among.get_indexer(distinct), -1).astype(np.int32)[codes]


def _classified(faults: pd.DataFrame, airframes: pd.Index) -> pd.DataFrame:
    """A person's cause outranks the model's, and then the finding's places say nothing."""
    faults = faults[faults["airframe"].isin(airframes) & faults["diagnosis"].isin(list(_KINDS))]
    agreed = faults["diagnosis"] == faults["predicted"]
    return faults.assign(
        airframe=airframes.get_indexer(faults["airframe"]),
        kind=faults["kind"].where(agreed, faults["diagnosis"].map(_KINDS)),
        at=faults["at"].where(agreed, None),
        set_up=faults["diagnosis"].isin(classes.PSEUDO_FAULTS),
    ).reset_index(drop=True)
