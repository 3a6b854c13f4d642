"""Small views of the graph, for looking around: a finding's pins, and a part's neighbourhood."""

from dataclasses import dataclass

import pandas as pd

from faultgraph.wiring.catalogue import find_topology
from faultgraph.wiring.results import finding_nodes, node_table
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import surroundings
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.classes import SUCCESS
from faultgraph_schema.wiring.graph import EQUIPMENT, NODE, PLUG
from faultgraph_schema.wiring.neighbours import pin_order

ASSOCIATED, DIRECT = "associated", "direct"
WAYS = {
    ASSOCIATED: "Associated faults",
    "NPN": "Same plug (NPN)",
    "NEN": "Same tester connector (NEN)",
    "NPE": "Its plug's connectors (NPE)",
    "NPEPN": "Plugs on the same connectors (NPEPN)",
    DIRECT: "Plug, connector and far ends",
}
_LINKS = {
    "ON_PLUG": "on plug",
    "TESTED_BY": "tested by",
    "HOOKED_TO": "hooked to",
    "PART_OF": "part of",
    "WIRED_TO": "wire",
    "LOOKS_LIKE": "looks like",
}


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    # `kind`, `name` and `link` of each neighbour; for nodes, `diagnosis` and association `score`.
    parts: pd.DataFrame
    # How many there are before the cap, which keeps failed nodes first.
    total: int


def finding_pins(store: WiringStore, run: Run, rank: int) -> pd.DataFrame:
    """All pins of the finding's plugs or connectors (`holder`), in order, as diagnosed."""
    pins = store.database.read(lambda tx: surroundings.finding_pins(tx, run.key, rank))
    places = find_topology(store, run.aircraft, run.revision).nodes[["node", "plug", "pin"]]
    diagnosed = node_table(store, run, pins["node"].tolist()).drop(columns=["plug", "pin"])
    pins = pins.merge(places, on="node").merge(diagnosed, on="node", how="left")
    pins["order"] = pins["pin"].map(pin_order)
    return pins.sort_values(["holder", "plug", "order"], ignore_index=True).drop(columns="order")


def finding_plugs(store: WiringStore, run: Run, rank: int) -> pd.DataFrame:
    """The plugs that have a position, and whether the finding's nodes are on them."""
    topology = find_topology(store, run.aircraft, run.revision)
    involved = topology.nodes.loc[topology.nodes["node"].isin(finding_nodes(store, run, rank))]
    plugs = topology.plugs.dropna(subset=["x", "y"])
    return plugs.assign(involved=plugs["plug"].isin(involved["plug"]))


def search(store: WiringStore, run: Run, text: str, most: int = 50) -> pd.DataFrame:
    """The `kind` and `name` of parts whose name holds the text, shortest first."""
    parts = pd.concat(
        pd.DataFrame({"kind": kind, "name": table[kind]})
        for kind, table in _part_tables(store, run).items()
    )
    found = parts[parts["name"].str.contains(text.strip(), case=False, regex=False)]
    ordered = found.assign(length=found["name"].str.len()).sort_values(["length", "name"])
    return ordered.head(most).drop(columns="length").reset_index(drop=True)


def part(store: WiringStore, run: Run, kind: str, name: str) -> dict[str, object]:
    """What is known of a node, a plug or a piece of equipment, in this run."""
    table = _part_tables(store, run).get(kind)
    if table is None or not (table[kind] == name).any():
        raise NotFoundError(f"{run.aircraft} has no {kind} '{name}'.")
    known = table[table[kind] == name].iloc[0].dropna().to_dict()
    if kind == NODE and len(diagnosed := node_table(store, run, [name])):
        known |= diagnosed.iloc[0].dropna().to_dict()
    return known


def neighbourhood(
    store: WiringStore, run: Run, kind: str, name: str, way: str = DIRECT, most: int = 40
) -> Neighbourhood:
    """A node's neighbours along one of `WAYS`. Plugs and equipment have direct ones only."""
    revision = store.find_revision(run.aircraft, run.revision)
    read = store.database.read
    if kind != NODE or way == DIRECT:
        parts = read(lambda tx: surroundings.linked_parts(tx, revision, kind, name))
        parts["link"] = parts["link"].map(_LINKS)
    else:
        if way not in WAYS:
            raise NotFoundError(f"The ways are {', '.join(WAYS)}.")
        names = read(
            lambda tx: (
                surroundings.associated_nodes(tx, revision, run.key, name)
                if way == ASSOCIATED
                else surroundings.meta_path_ends(tx, revision, way, name)
            )
        )
        end = EQUIPMENT if way == "NPE" else NODE
        parts = pd.DataFrame({"name": names, "link": way, "kind": end}, dtype=object)

    node_names = parts["name"].where(parts["kind"] == NODE)
    nodes = node_names.dropna().tolist()
    parts["diagnosis"] = node_names.map(
        node_table(store, run, nodes).set_index("node")["diagnosis"]
    )
    scores = read(lambda tx: surroundings.association_scores(tx, revision, name, nodes))
    parts["score"] = node_names.map(scores if kind == NODE else {})
    quiet = node_names.notna() & parts["diagnosis"].fillna(SUCCESS).eq(SUCCESS)
    shown = parts.iloc[quiet.to_numpy().argsort(kind="stable")].head(most)
    return Neighbourhood(shown.reset_index(drop=True), len(parts))


def _part_tables(store: WiringStore, run: Run) -> dict[str, pd.DataFrame]:
    topology = find_topology(store, run.aircraft, run.revision)
    return {NODE: topology.nodes, PLUG: topology.plugs, EQUIPMENT: topology.equipment}
