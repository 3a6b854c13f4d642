"""A production line: airframes of one design, with chance faults and with standing causes."""

import datetime
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.faults import Faults
from faultgraph_ingestion.wiring.simulator.files import from_to
from faultgraph_ingestion.wiring.simulator.harness import PlantedCause, SimulatedHarness
from faultgraph_ingestion.wiring.simulator.run import SimulatedRun, run_on
from faultgraph_ingestion.wiring.simulator.wide_causes import wear_probes
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.classes import TESTER_CONNECTION
from faultgraph_schema.wiring.tables import Topology

CAUSES = (f.PLUG_TYPE, f.ZONE, f.PINS, f.PLUG_PAIR, f.TESTER_CONNECTOR, f.LEAD, f.DRIFT)

_FIRST_DAY = datetime.date(2026, 1, 12)
# A line that has settled has far fewer faults than the TN-GTN paper's aircraft.
_USUAL_DAY = replace(RunConditions().scaled(0.6), tester_share=0.03)
_CRIMPS_PER_READING = 0.001


@dataclass(frozen=True, eq=False)
class StandingCause:
    kind: str
    # Names that a pattern's place may hold.
    where: tuple[str, ...]
    # The number of the first airframe that has it, from 0.
    since: int
    put_in: Callable[[Faults], object] = field(default=lambda faults: None, repr=False)


@dataclass(frozen=True, eq=False)
class SimulatedAirframe:
    serial: str
    date: datetime.date
    run: SimulatedRun
    # The `node` and `other` of each reading that a poor crimp has raised, and that passes.
    crimps: pd.DataFrame

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        file, log = folder / f"sn{self.serial}.csv", from_to(self.run).drop(columns="label")
        rows = log.to_csv(index=False, lineterminator="\n")
        file.write_text(f"Serial: {self.serial}\nDate: {self.date}\n\n{rows}", encoding="utf-8")
        return file


class SimulatedLine:
    """Without causes it has only chance faults, and no poor crimps."""

    def __init__(
        self,
        topology: Topology,
        size: int,
        rng: np.random.Generator,
        causes: Sequence[str] = CAUSES,
    ) -> None:
        self.topology, self.size, self._rng = topology, size, rng
        harness = SimulatedHarness(topology)
        self._places = Faults(harness, _USUAL_DAY, rng)
        wired = harness.pins[harness.pins_on_net[harness.pins] == 2]
        self._pins = topology.nodes.iloc[wired].join(topology.plugs.set_index("plug"), on="plug")
        try:
            self.causes = [self._cause(kind) for kind in causes]
        except ValueError as error:  # there was nothing to choose from
            raise FaultgraphError(
                "Standing causes need wires, a hook-up, and plugs with types and positions, some "
                "of which look alike."
            ) from error
        # Each pin's share of its wire's resistance, and its insulation.
        self._ohms = pd.Series(rng.lognormal(np.log(0.22), 0.4, harness.size), harness.names)
        self._insulation = pd.Series(rng.lognormal(np.log(2e9), 0.4, harness.size), harness.names)

    def _cause(self, kind: str) -> StandingCause:
        rng, pins, places = self._rng, self._pins, self._places
        since = int(rng.integers(self.size // 5, self.size // 2 + 1)) * (rng.random() < 0.5)

        def now_and_then(
            chance: float, put_in: Callable[[Faults], object], *where: str
        ) -> StandingCause:
            return StandingCause(
                kind, where, since, lambda faults: rng.random() < chance and put_in(faults)
            )

        def damage(among: pd.DataFrame, **how: Any) -> Callable[[Faults], object]:
            def put_in(faults: Faults) -> None:
                usual, faults.given = faults.given, replace(faults.given, **how)
                faults.damage(rng.choice(among.index))
                faults.given = usual

            return put_in

        pin = pins.loc[rng.choice(pins.index)]
        if kind == f.PLUG_TYPE:
            shares = pins["type"].value_counts(normalize=True)
            weak = (shares - 0.02).abs().idxmin()
            return now_and_then(0.9, damage(pins[pins["type"] == weak], chafed=0), weak)
        if kind == f.ZONE:
            away = np.linalg.norm(
                (pins[["x", "y", "z"]] - pin[["x", "y", "z"]]).astype(float), axis=1
            )
            near = pins[away < 0.4]
            return now_and_then(
                0.7, damage(near, chafed=1, chafed_only=0.7), *near["plug"].unique()
            )
        if kind == f.PINS:
            pair = rng.choice(np.flatnonzero(np.isin(places.adjacent, pins.index).all(axis=1)))
            plug = pins.loc[places.adjacent[pair, 0], "plug"]
            return now_and_then(0.5, lambda faults: faults.misplace(pair), plug)
        if kind == f.PLUG_PAIR:
            pair = int(rng.integers(len(places.alike)))
            plugs = places.alike.iloc[pair][["first", "second"]]
            return now_and_then(0.5, lambda faults: faults.swap_leads(pair), *plugs)
        if kind == f.LEAD:
            return now_and_then(0.9, lambda faults: _wear(faults.harness, pin.name), pin["plug"])
        connector = rng.choice(pins["equipment"].dropna())
        if kind == f.TESTER_CONNECTOR:
            return now_and_then(0.6, lambda faults: faults.loosen(connector), connector)
        return StandingCause(f.DRIFT, (connector,), since)

    def airframes(
        self, first_days: Sequence[RunConditions] = (), usual_day: RunConditions = _USUAL_DAY
    ) -> Iterator[SimulatedAirframe]:
        """Each in turn. The first few may be tested on days of their own."""
        rng = self._rng
        for number in range(self.size):
            today = first_days[number] if number < len(first_days) else usual_day
            # Some builds are worse all over.
            conditions = today.scaled(rng.lognormal(0, 0.35))
            faults = Faults(SimulatedHarness(self.topology), conditions, rng)
            for cause in self.causes:
                if number >= cause.since:
                    cause.put_in(faults)
            faults.put_in()
            if conditions.worn_probes:
                wear_probes(faults.harness, conditions.worn_probes, rng)
            run = run_on(faults.harness, conditions, rng)
            readings, crimps = self._as_on_a_line(run.readings, number)
            day = _FIRST_DAY + datetime.timedelta(days=3 * number)
            yield SimulatedAirframe(
                f"{number + 1:04}", day, replace(run, readings=readings), crimps
            )

    def _as_on_a_line(self, rows: pd.DataFrame, number: int) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Give the passing readings values that each wire keeps from one airframe to the next."""
        rng, hook_up = self._rng, self.topology.nodes.set_index("node")["equipment"]
        connectors = hook_up.dropna().unique()
        contact = pd.Series(rng.lognormal(np.log(0.03), 0.3, len(connectors)), connectors)
        for cause in self.causes:
            if cause.kind == f.DRIFT:
                contact[cause.where[0]] += 0.008 * max(0, number + 1 - cause.since)

        def of_both_ends(by_pin: pd.Series) -> pd.Series:
            return rows["node"].map(by_pin).fillna(0) + rows["other"].map(by_pin).fillna(0)

        passed, count = rows["result"] == t.PASS, len(rows)
        wire = passed & (rows["kind"] == t.CONTINUITY)
        poor = wire & (rng.random(count) < _CRIMPS_PER_READING * bool(self.causes))
        ohms = of_both_ends(self._ohms) * (1 + 0.0039 * rng.normal(0, 5))
        ohms += of_both_ends(hook_up.map(contact)) + rng.normal(0, 0.008, count)
        ohms += rng.gamma(4, 0.003, count) + poor * rng.uniform(0.12, 0.35, count)
        insulation = rows["node"].map(self._insulation) * rng.lognormal(0, 0.3)
        insulation *= rng.lognormal(0, 0.25, count)
        insulated = passed & (rows["kind"] == t.INSULATION)
        values = rows["ohms"].mask(wire, ohms.round(3).clip(upper=rows["max_ohms"]))
        values = values.mask(insulated, insulation.round(-6).clip(lower=rows["min_ohms"]))
        qualifier = rows["qualifier"].mask(wire | insulated, t.EXACT)
        return rows.assign(ohms=values, qualifier=qualifier), rows.loc[poor, ["node", "other"]]


def _wear(harness: SimulatedHarness, channel: int) -> None:
    worn = PlantedCause(TESTER_CONNECTION, f.LEAD, (harness.names[channel],), (channel,))
    harness.contact_ohms[channel], harness.contact_cause[channel] = np.inf, harness.add(worn)
