"""Small views of the graph, for looking around: a finding's pins, and a part's neighbourhood."""

import re
from dataclasses import dataclass
from functools import lru_cache

import pandas as pd

from faultgraph.wiring.catalogue import find_topology
from faultgraph.wiring.diagnosis.results import finding_table, moves, node_table
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import diagnoses, surroundings
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.tables import is_among, table
from faultgraph_schema.wiring.classes import INCONCLUSIVE, SUCCESS
from faultgraph_schema.wiring.findings import FINDING_GROUP, PLUG_SWAP, SWAPPED_CONNECTORS, Level
from faultgraph_schema.wiring.graph import EQUIPMENT, NODE, PLUG
from faultgraph_schema.wiring.tables import Topology

ASSOCIATED, DIRECT = "associated", "direct"
WAYS = {
    DIRECT: "direct links",
    ASSOCIATED: "associated faults",
    "NPN": "same plug (NPN)",
    "NEN": "same connector (NEN)",
    "NPE": "its plug's connectors (NPE)",
    "NPEPN": "plugs on those connectors (NPEPN)",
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
    # `kind`, `name`, `label` and `link` of each neighbour on this page; for nodes, `diagnosis`
    # and association `score`.
    parts: pd.DataFrame
    # On all pages. Failed nodes come first.
    total: int
    failed: int


def finding_pins(store: WiringStore, run: Run, rank: int) -> pd.DataFrame:
    """All pins of the finding's plugs or connectors (`holder`), in order, as diagnosed."""
    pins = store.database.read(lambda tx: surroundings.finding_pins(tx, run.key, rank))
    places = find_topology(store, run.aircraft, run.revision).nodes[["node", "plug", "pin"]]
    diagnosed = node_table(store, run, pins["node"].tolist()).drop(columns=["plug", "pin"])
    pins = pins.merge(places, on="node").merge(diagnosed, on="node", how="left")
    pins["order"] = pins["pin"].map(pin_order)
    return pins.sort_values(["holder", "plug", "order"], ignore_index=True).drop(columns="order")


def finding_group(store: WiringStore, run: Run, rank: int) -> pd.DataFrame:
    """Each box, connector and plug that the finding reaches, and the `share` of it that it failed.

    The columns are `level`, `name`, `tested`, `failed` and `share`. In each level, the group
    that it fills best comes first.
    """
    readings = store.database.read(lambda tx: read_judged(tx, run.key, run.readings))
    design, tested = store.design_of(run), pd.concat([readings["node"], readings["other"]])
    members = store.database.read(lambda tx: diagnoses.read_members(tx, run.key))
    named = members.loc[members["rank"] == rank, "node"]
    pins = design.nodes[is_among(design.nodes["node"], tested)]
    failed = pd.Series(is_among(pins["node"], named), pins.index)
    boxes = pins["equipment"].map(design.equipment.set_index("equipment")["parent"].to_dict())
    holders = {Level.BOX: boxes, Level.CONNECTOR: pins["equipment"], Level.PLUG: pins["plug"]}
    levels = []
    for level, holder in holders.items():
        rows = failed.groupby(holder.rename("name")).agg(tested="size", failed="sum").reset_index()
        rows = rows.assign(level=str(level), share=rows["failed"] / rows["tested"]).query(
            "failed > 0"
        )
        levels.append(rows.loc[(-rows["share"] * rows["failed"]).sort_values(kind="stable").index])
    return table(FINDING_GROUP, pd.concat(levels))


def finding_plugs(store: WiringStore, run: Run, rank: int) -> pd.DataFrame:
    """The plugs that have a position, and whether the finding lies at them."""
    topology = find_topology(store, run.aircraft, run.revision)
    pins = store.database.read(lambda tx: surroundings.finding_pins(tx, run.key, rank))
    involved = topology.nodes.loc[topology.nodes["node"].isin(pins["node"])]
    plugs = topology.plugs.dropna(subset=["x", "y"])
    return plugs.assign(involved=plugs["plug"].isin(involved["plug"]))


def pin_labels(store: WiringStore, run: Run) -> pd.Series:
    """Each node's name as the work list gives it, such as "P05 pin 3"."""
    return _parts(store, run).query("kind == @NODE").set_index("name")["label"]


def rewiring(store: WiringStore, run: Run, rank: int) -> pd.DataFrame:
    """Each misplaced wire or swapped lead of a finding: `what` it is, `designed` and `found`."""
    topology = find_topology(store, run.aircraft, run.revision)
    nodes = topology.nodes.set_index("node")
    moved = moves(store, run).query("rank == @rank")
    designed, found = nodes.loc[moved["belongs_at"]], nodes.loc[moved["found_at"]]
    kind = finding_table(store, run).set_index("rank").at[rank, "kind"]
    if kind in (PLUG_SWAP, SWAPPED_CONNECTORS):
        # A lead moves with all its pins, and a connector with all its leads.
        whole = PLUG if kind == PLUG_SWAP else EQUIPMENT
        places = {"designed": designed[whole].tolist(), "found": found[whole].tolist()}
        rows = pd.DataFrame(places, dtype="str").dropna().drop_duplicates()
        return rows.assign(what="lead for " + rows["designed"])
    labels = _labels(NODE, nodes)
    ends = topology.wires[topology.wires["node"].isin(moved["belongs_at"])]
    far = ends.merge(topology.wires, on="wire").query("node_x != node_y").drop_duplicates("node_x")
    origins = moved["belongs_at"].map(far.set_index("node_x")["node_y"].map(labels).to_dict())
    belongs = moved["belongs_at"].map(labels)
    return pd.DataFrame(
        {
            "designed": belongs,
            "found": moved["found_at"].map(labels),
            "what": ("wire from " + origins.astype("str")).fillna("wire for " + belongs),
        }
    )


def findings_at(store: WiringStore, run: Run, text: str) -> set[int]:
    """The ranks of findings that reach a pin, plug or connector of that name.

    Where none has that very name, any name that holds the text will do.
    """
    reached = store.database.read(lambda tx: surroundings.reached_nodes(tx, run.key))
    found = _matching(_parts(store, run), text)
    is_exact = ("|" + found["words"]).str.contains(f"|{_words(text)}|", regex=False)
    found = found[is_exact] if is_exact.any() else found
    named = reached[[NODE, PLUG, EQUIPMENT]].isin(found.groupby("kind")["name"].agg(list).to_dict())
    return set(reached.loc[named.any(axis=1), "rank"])


def search(store: WiringStore, run: Run, text: str, most: int = 50) -> pd.DataFrame:
    """The `kind`, `name` and `label` of parts that the text may mean, shortest first."""
    found = _matching(_parts(store, run), text)
    ordered = found.sort_values("label", key=lambda label: label.str.len(), kind="stable")
    return ordered.head(most)[["kind", "name", "label"]].reset_index(drop=True)


def starting_points(store: WiringStore, run: Run, most: int = 50) -> pd.DataFrame:
    """As `search` gives them: a failed pin of each finding or, with none, any parts."""
    nodes = store.database.read(lambda tx: surroundings.first_nodes(tx, run.key))[:most]
    if not nodes:
        return search(store, run, "", most)
    return pd.DataFrame({"kind": NODE, "name": nodes}).merge(_parts(store, run))[
        ["kind", "name", "label"]
    ]


def part(store: WiringStore, run: Run, kind: str, name: str) -> dict[str, object]:
    """What is known of a node, a plug or a piece of equipment, in this run."""
    rows = _tables(find_topology(store, run.aircraft, run.revision)).get(kind)
    if rows is None or not (rows[kind] == name).any():
        raise NotFoundError(f"{run.aircraft} has no {kind} '{name}'.")
    row = rows[rows[kind] == name]
    known = row.iloc[0].dropna().to_dict() | {"label": _labels(kind, row).item()}
    if kind == NODE and len(diagnosed := node_table(store, run, [name])):
        known |= diagnosed.iloc[0].dropna().to_dict()
    return known


def neighbourhood(
    store: WiringStore,
    run: Run,
    kind: str,
    name: str,
    way: str = DIRECT,
    most: int = 40,
    skip: int = 0,
) -> Neighbourhood:
    """A node's neighbours along one of `WAYS`. Plugs and equipment have direct ones only."""
    if way not in WAYS:
        raise NotFoundError(f"The ways are {', '.join(WAYS)}.")
    revision = store.find_revision(run.aircraft, run.revision)
    read = store.database.read
    if kind != NODE or way == DIRECT:
        parts = read(lambda tx: surroundings.linked_parts(tx, revision, kind, name))
        parts["link"] = parts["link"].map(_LINKS)
    else:
        names = read(
            lambda tx: (
                surroundings.associated_nodes(tx, revision, run.key, name)
                if way == ASSOCIATED
                else surroundings.meta_path_ends(tx, revision, way, name)
            )
        )
        parts = pd.DataFrame(
            {"name": names, "link": way, "kind": EQUIPMENT if way == "NPE" else NODE}
        )

    parts = _parts(store, run).merge(parts.astype("str"))
    is_node = parts["kind"] == NODE
    nodes = parts.loc[is_node, "name"].tolist()
    diagnoses = read(lambda tx: surroundings.diagnoses_of(tx, revision, run.key, nodes))
    parts["diagnosis"] = parts["name"].where(is_node).map(diagnoses)
    failed = parts["diagnosis"].notna() & ~parts["diagnosis"].isin([SUCCESS, INCONCLUSIVE])
    order = (is_node.astype(int) - 2 * failed).to_numpy().argsort(kind="stable")
    shown = parts.iloc[order[skip : skip + most]].drop(columns="words").reset_index(drop=True)
    others = shown["name"].where((shown["kind"] == NODE) & (kind == NODE))
    scores = read(
        lambda tx: surroundings.association_scores(tx, revision, name, others.dropna().tolist())
    )
    return Neighbourhood(shown.assign(score=others.map(scores)), len(parts), int(failed.sum()))


def _tables(topology: Topology) -> dict[str, pd.DataFrame]:
    return {EQUIPMENT: topology.equipment, PLUG: topology.plugs, NODE: topology.nodes}


def _labels(kind: str, table: pd.DataFrame) -> pd.Series:
    """As the work list names them."""
    return table["plug"] + " pin " + table["pin"] if kind == NODE else table[kind]


def _parts(store: WiringStore, run: Run) -> pd.DataFrame:
    return _parts_of(find_topology(store, run.aircraft, run.revision))


@lru_cache(maxsize=2)
def _parts_of(topology: Topology) -> pd.DataFrame:
    """Every part's `kind`, `name`, `label` and the `words` that find it, with pins in order."""
    tables = _tables(topology)
    nodes = tables[NODE].assign(order=tables[NODE]["pin"].map(pin_order))
    tables[NODE] = nodes.sort_values(["plug", "order"])
    parts = pd.concat(
        (
            pd.DataFrame({"kind": kind, "name": table[kind], "label": _labels(kind, table)})
            for kind, table in tables.items()
        ),
        ignore_index=True,
    )
    return parts.assign(words=parts["label"].map(_words) + "|" + parts["name"].map(_words) + "|")


def _words(text: str) -> str:
    """`P05-3`, `p05 3` and `P05 pin 3` are one."""
    return " ".join(
        word for word in re.split(r"[\W_]+", text.casefold()) if word not in ("", "pin")
    )


def _matching(parts: pd.DataFrame, text: str) -> pd.DataFrame:
    return parts[parts["words"].str.contains(_words(text), regex=False)]
