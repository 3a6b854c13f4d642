from dataclasses import replace

import pandas as pd

from faultgraph_cypher.wiring import aircraft
from tests.designs import with_parts


def test_a_design_comes_back_whole(workspace):
    plain = with_parts()
    topology = replace(
        plain,
        nodes=plain.nodes.assign(lead_ohms=0.1, access=plain.nodes["access"].fillna({0: "none"})),
        wires=plain.wires.assign(gauge="22 AWG", length_metres=2.5, effectivity="1-4,9"),
        stated_defaults=("continuity",),
    )
    revision, _ = workspace.database.write(lambda tx: aircraft.store_topology(tx, "a", topology))
    stored = workspace.database.read(lambda tx: aircraft.read_topology(tx, revision.key))
    assert stored.digest() == topology.digest() != plain.digest()
    pd.testing.assert_frame_equal(stored.parts, topology.parts)
