"""Findings with no training: on two aircraft simulated apart from ours, and on our wide fleet."""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import pandas as pd

from benchmarks import wiring_truth as truth
from benchmarks.wiring_graphs import graph_of, graph_of_log
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.simulator.run import simulate_fleet
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_rules.wiring.design.netlist import nets
from faultgraph_schema.wiring.classes import PSEUDO_FAULTS
from faultgraph_schema.wiring.findings import Finding

LOGS = ("continuity", "insulation", "scan")
# The starter was trained on seed 0 and calibrated on 1. The circuit's odds were checked on 7.
FLEET = {"aircraft": 60, "runs_each": 2, "seed": 2}


def pooled(matches: list[tuple[pd.DataFrame, pd.DataFrame]]) -> dict[str, float]:
    findings, causes = map(pd.concat, zip(*matches, strict=True))
    return truth.finding_figures(findings.astype({"right": bool}), causes)


def listed(findings: tuple[Finding, ...]) -> list[tuple[str, str]]:
    return [(finding.kind, finding.where) for finding in findings]


def outside(folder: Path, scratch: Path) -> None:
    starter = TnGtn.starter()
    matches = defaultdict(list)
    for aircraft in sorted(folder.iterdir()):
        topology, _ = read_topology([aircraft / "aircraft"])
        causes, net_of = pd.read_csv(aircraft / "causes.csv"), nets(topology).to_dict()
        for log in LOGS:
            graph = graph_of_log(topology, aircraft / f"{log}.csv")
            its_causes = causes.assign(where=causes["at"], visible=causes[f"visible_in_{log}"])
            found = {name: diagnose(starter, graph, name).findings for name in ("both", "circuit")}
            for name, findings in found.items():
                matches[name, log].append(truth.matched(findings, its_causes, net_of))

            header, *rows = (aircraft / f"{log}.csv").read_text().splitlines()
            failed = scratch / "failed.csv"
            failed.write_text("\n".join([header, *(row for row in rows if row.endswith(",F"))]))
            short = diagnose(starter, graph_of_log(topology, failed, failures_only=True)).findings
            same = listed(short) == listed(found["both"])
            print(f"{aircraft.name}, {log}: the failed rows alone give the same findings: {same}")
        mended = diagnose(starter, graph_of_log(topology, aircraft / "scan-with-set-up-mended.csv"))
        blamed = sum(finding.diagnosis in PSEUDO_FAULTS for finding in mended.findings)
        print(f"{aircraft.name}, set-up mended: {blamed} of {len(mended.findings)} blame it")
    figures = pd.DataFrame({key: pooled(matches[key]) for key in sorted(matches)})
    print(f"\nBoth aircraft pooled (simulated)\n{figures.round(3).to_string()}")


def wide() -> None:
    starter, matches, nodes = TnGtn.starter(), [], []
    for topology, runs in simulate_fleet(**FLEET):
        net_of = nets(topology).to_dict()
        for run in runs:
            diagnosis = diagnose(starter, graph_of(topology, run.readings))
            matches.append(truth.matched(diagnosis.findings, run.causes, net_of))
            from_to = run.readings["other"].notna().any()
            alone = from_to and set(run.readings["kind"]) == {"continuity"}
            nodes.append(truth.labelled(diagnosis, run.nodes).assign(continuity_alone=alone))
    every = pd.concat(nodes)
    print(
        f"\nOur wide simulator\n{pd.Series(pooled(matches) | truth.node_figures(every)).round(4)}"
    )
    by_log = {alone: truth.node_figures(rows) for alone, rows in every.groupby("continuity_alone")}
    print(f"\nBy whether the log has continuity alone\n{pd.DataFrame(by_log).round(4)}")


def main(data: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        outside(data / "wiring" / "circuit", Path(scratch))
    wide()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
