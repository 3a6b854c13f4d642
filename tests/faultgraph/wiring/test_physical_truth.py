"""A few of the rules' made-up harnesses, through the readers, the model and Neo4j."""

import datetime
import random

import pandas as pd
import pytest

from faultgraph_cypher.wiring.aircraft import store_topology
from faultgraph_rules.wiring.design.proofs import unprovable
from tests.rules.wiring.harnesses import SERIAL, Harness, design_of, topology_of
from tests.rules.wiring.histories import DRAWINGS, EVERYTHING

HEADERS = {"node": "From", "other": "To", "kind": "Test", "ohms": "Ohms", "operated": "Operated"}
FAR_ENDS = {"ALL": "all", "GND": "ground"}


@pytest.mark.parametrize("seed", range(5))
def test_a_hidden_fault_is_never_clear_and_its_repair_is(workspace, tmp_path, seed):
    wiring, harness = workspace.wiring, Harness(DRAWINGS[seed])
    workspace.database.write(lambda tx: store_topology(tx, "A", topology_of(harness.drawing)))
    wiring.require("A", EVERYTHING.kinds)
    harness.faults = {harness.random_fault(random.Random(seed))}
    twins = unprovable(design_of(harness.drawing))

    def read_by_its_plan(day, results=("pass", "fail")):
        plan = wiring.plan("A", SERIAL).reindex(columns=["from", "to", "test", "operated"])
        rows = [
            (a, None, test, FAR_ENDS[b], None)
            if b in FAR_ENDS
            else (*sorted([a, b]), test, None, pulled)
            for a, b, test, pulled in plan.to_numpy(object, na_value=None)
        ]
        log = pd.DataFrame(harness.read(rows)).query("result in @results")
        log["other"] = log["other"].fillna(log["against"].map({"all": "ALL", "ground": "GND"}))
        text = log[list(HEADERS)].to_csv(index=False, header=list(HEADERS.values()))
        file = tmp_path / f"day-{day}.csv"
        file.write_text(f"Serial: {SERIAL}\nDate: 2026-03-0{day} 09:00\n{text}")
        wiring.diagnose("A", file)
        return wiring.verdict("A", SERIAL)

    assert read_by_its_plan(1, ["pass"]).verdict == "incomplete"
    found = read_by_its_plan(2)
    assert found.verdict == "open"
    for fault, real in found.faults[["fault", "real"]].to_numpy():
        cause, day = None if real else "damaged wire", datetime.date(2026, 3, 3)
        wiring.confirm(wiring.run("A", "day-2"), fault, cause, repair="Reworked", repaired_on=day)
    harness.faults = set()
    if twins:
        wiring.inspect(wiring.airframe("A", SERIAL))
    assert read_by_its_plan(4).verdict == "clear"
