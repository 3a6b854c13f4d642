"""A line of airframes as the fleet's statistics take it, diagnosed with no database between."""

from collections.abc import Iterable

import pandas as pd

from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.fleet.line import Line, sample
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring.tables import Topology

# A serial, its sample and its faults.
Diagnosed = tuple[str, pd.DataFrame, pd.DataFrame]

_PLACES = {"node": f.PIN, "plug": f.PLUG, "equipment": f.EQUIPMENT}


def diagnosed(topology: Topology, logs: Iterable[tuple[str, pd.DataFrame]]) -> list[Diagnosed]:
    model, airframes = TnGtn.starter(), []
    for serial, readings in logs:
        judged = judge(readings, topology)
        graph = RunGraph(topology, judged)
        faults = [
            {
                "key": f"{serial}/{rank}",
                "airframe": serial,
                "diagnosis": found.diagnosis,
                "predicted": found.diagnosis,
                "kind": found.kind,
                "confirmed": False,
                "at": [(_PLACES[of], name) for of, name in found.places if of in _PLACES],
                "nodes": list(found.nodes),
            }
            for rank, found in enumerate(diagnose(model, graph).findings)
        ]
        airframes.append((serial, sample(judged, topology), table(f.FAULTS, faults)))
    return airframes


def line_of(topology: Topology, airframes: list[Diagnosed]) -> Line:
    serials, samples, faults = zip(*airframes, strict=True)
    runs = pd.DataFrame({"airframe": serials, "name": serials, "run": "final", "tester": None})
    return Line([topology], runs, samples, pd.concat(faults))
