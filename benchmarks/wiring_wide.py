"""One cause, one finding: wide causes in our simulator, and on days simulated apart from ours."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import wiring_truth as truth
from benchmarks.wiring_graphs import graph_of, graph_of_log
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.simulator.aircraft import simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import (
    INSULATION,
    SCAN,
    WIDE_CAUSES,
    RunConditions,
    varied_conditions,
    varied_layout,
)
from faultgraph_ingestion.wiring.simulator.run import SimulatedRun, simulate_run
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.learning import evaluation, training
from faultgraph_models.wiring.learning.tensors import hetero_data
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_rules.wiring.design.netlist import nets
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring.classes import LABELS, REAL_FAULTS, TESTER_CONNECTION
from faultgraph_schema.wiring.findings import Finding
from faultgraph_schema.wiring.tables import Topology

# The search was developed on seeds 0 to 2.
SEED, AIRCRAFT, ORDINARY_RUNS_EACH = 3, 8, 10
_WIDE_KINDS = (kinds.WHOLE_TEST, kinds.BOX, kinds.PLUG, kinds.SPILL, kinds.BUNDLE)


def aircraft(seed: int, count: int) -> Iterator[tuple[Topology, np.random.Generator]]:
    for rng in np.random.default_rng([30, seed]).spawn(count):
        nodes = int(rng.integers(1500, 4000))
        layout = replace(varied_layout(rng), nodes=nodes, wired=True, routed=True)
        yield simulate_aircraft(layout, rng), rng


def bad_day(rng: np.random.Generator, wide: tuple[kinds.Level, kinds.Symptom]) -> RunConditions:
    """With chance faults of the aircraft, and a set-up that is otherwise sound."""
    day = varied_conditions(rng, wired=True).scaled(0.5)
    way = str(rng.choice([INSULATION, SCAN]))
    sound = {"tester_share": 0, "swapped_share": 0, "box_down": 0, "connectors_swapped": 0}
    return replace(day, wide=wide, way=way, coverage=1, crossing_leaks=0, **sound)


def is_at(finding: Finding, where: str) -> bool:
    """A spill needs most of its plugs, since a small one may show no leak."""
    if not where:
        return finding.where == kinds.THE_WHOLE_TEST
    named = {name for _, name in finding.places}
    return 2 * len(named & set(where.split())) > len(where.split())


def scored_day(
    topology: Topology, run: SimulatedRun, findings: Sequence[Finding]
) -> dict[str, float] | None:
    """One finding at its place must have nine in ten of its readings. None if few failed."""
    wide, chance = run.causes.iloc[-1], run.causes.iloc[:-1]
    own = run.readings[run.readings["cause"] == wide["cause"]].fillna({"other": ""})
    if len(own) < 5 or (wide["kind"] not in (*_WIDE_KINDS, kinds.CONNECTOR)):
        return None
    readings = set(zip(own["node"], own["other"], own["kind"], strict=True))
    at_place = [one for one in findings if is_at(one, wide["where"])]
    share = max((len(readings & set(one.explains)) for one in at_place), default=0) / len(readings)
    _, causes = truth.matched(findings, chance, nets(topology).to_dict())
    visible = causes[causes["visible"]]
    return {
        "days": 1,
        "one finding": share >= 0.9,
        "beside": len(visible),
        "found": visible["found"].sum(),
    }


def own_days(seed: int = SEED, count: int = AIRCRAFT) -> None:
    starter, rows = TnGtn.starter(), []
    for topology, rng in aircraft(seed, count):
        for wide in WIDE_CAUSES:
            run = simulate_run(topology, bad_day(rng, wide), rng)
            findings = diagnose(starter, graph_of(topology, run.readings)).findings
            if len(run.causes) and (day := scored_day(topology, run, findings)):
                rows.append({"cause": f"{wide[0]}, {wide[1]}"} | day)
    days = pd.DataFrame(rows).groupby("cause", sort=False).sum()
    days.loc["all"] = days.sum()
    print(f"\nWide causes in our simulator\n{days.to_string()}")


def is_wide(finding: Finding) -> bool:
    """Of a kind that an ordinary day doesn't have."""
    damp = finding.kind == kinds.CONNECTOR and "dry" in finding.action
    return finding.kind in _WIDE_KINDS or damp


def ordinary_days(seed: int = SEED, count: int = AIRCRAFT) -> None:
    starter, flagged = TnGtn.starter(), []
    for topology, rng in aircraft(seed, count):
        for _ in range(ORDINARY_RUNS_EACH):
            day = varied_conditions(rng, wired=True)
            run = simulate_run(topology, day.tested(SCAN) if len(topology.parts) else day, rng)
            findings = diagnose(starter, graph_of(topology, run.readings)).findings
            flagged.append(any(map(is_wide, findings)))
    print(f"\nOrdinary days with a wide finding: {sum(flagged)} of {len(flagged)}")


def outside_days(folder: Path) -> None:
    topology, _ = read_topology([folder / "aircraft"])
    causes, net_of = pd.read_csv(folder / "causes.csv"), nets(topology).to_dict()
    for log, its in causes.groupby("log", sort=False):
        findings = diagnose(TnGtn.starter(), graph_of_log(topology, folder / f"{log}.csv")).findings
        widest = max(findings, key=lambda finding: len(finding.explains))
        chance = its[its["kind"] == "chance"]
        _, matched = truth.matched(findings, chance.assign(label=chance["class"]), net_of)
        print(
            f"{log}: at {its.loc[its['kind'] == 'wide', 'where'].item()}; named {widest.where}, "
            f"with {matched['found'].sum()} of {len(matched)} chance faults, "
            f"in {len(findings)} findings"
        )


def learned_fault(graphs: Sequence[RunGraph]) -> dict[str, float]:
    """Train on all runs but the last, whose labels show what each method makes of it."""
    *confirmed, last = graphs
    runs = [training.labelled_run(hetero_data(g), str(n), str(n)) for n, g in enumerate(confirmed)]
    starter = TnGtn.starter()
    model, scored = evaluation.learn(runs, starter)
    print(f"Objection: {evaluation.objection(scored, [])}. {model.network_weights[True]}")
    labels = pd.Series(np.array(LABELS)[last.y], last.aircraft.node_names)[last.y > 0]
    figures = {}
    for name, (one, method) in {
        "starter": (starter, kinds.BOTH),
        "trained": (model, kinds.BOTH),
        "trained, TN-GTN alone": (model, kinds.NETWORK),
    }.items():
        said = diagnose(one, last, method).nodes.set_index("node")["label"][labels.index]
        figures[f"{name}: own fault"] = (
            said[labels == TESTER_CONNECTION] == TESTER_CONNECTION
        ).mean()
        figures[f"{name}: real kept"] = said[labels.isin(REAL_FAULTS)].isin(REAL_FAULTS).mean()
    return figures


def own_worn_probes(seed: int = SEED) -> dict[str, float]:
    ((topology, rng),) = aircraft(seed, 1)
    day = replace(
        RunConditions(), tester_share=0, swapped_share=0, second_tries=0, worn_probes=0.02
    )
    runs = [simulate_run(topology, day, rng) for _ in range(5)]
    return learned_fault([graph_of(topology, r.readings, r.results().labels) for r in runs])


def main(data: Path) -> None:
    own_days()
    ordinary_days()
    folder = data / "wiring" / "bad-days"
    print("\nDays that were simulated apart from ours")
    outside_days(folder)
    topology, _ = read_topology([folder / "aircraft"])
    logs = sorted((folder / "worn-probes").glob("run*.csv"))
    worn = {
        "ours": own_worn_probes(),
        "outside": learned_fault([graph_of_log(topology, log) for log in logs]),
    }
    print(f"\nWorn probes, after four runs\n{pd.DataFrame(worn).round(3).to_string()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
