"""What differs between two revisions of a topology."""

import pandas as pd

from faultgraph_schema.tables import table
from faultgraph_schema.wiring.listings import CHANGES
from faultgraph_schema.wiring.tables import Topology


def topology_changes(before: Topology, after: Topology) -> pd.DataFrame:
    old, new = _tables(before), _tables(after)
    rows = [row for part in old for row in _differences(part, old[part], new[part])]
    return table(CHANGES, pd.DataFrame(rows, columns=list(CHANGES)))


def _tables(topology: Topology) -> dict[str, pd.DataFrame]:
    ends = topology.wires.sort_values("node").groupby("wire")["node"].agg(", ".join)
    limits = {
        "continuity": topology.max_resistance_ohms,
        "insulation": topology.min_insulation_ohms,
    }
    return {
        "equipment": topology.equipment.set_index("equipment"),
        "plug": topology.plugs.set_index("plug"),
        "node": topology.nodes.set_index("node"),
        "wire": topology.wires.drop(columns="node").groupby("wire").first().assign(ends=ends),
        "part": _listed(topology.parts),
        "limit": pd.Series(limits).to_frame("ohms"),
    }


def _listed(parts: pd.DataFrame) -> pd.DataFrame:
    """A row for each name, with all the values that its rows have."""
    texts = parts.astype(object).fillna("blank").astype(str)
    return texts.groupby("part").agg(lambda values: ", ".join(sorted(set(values))))


def _differences(part: str, old: pd.DataFrame, new: pd.DataFrame) -> list[tuple[str, ...]]:
    rows = [(part, name, "added", "") for name in new.index.difference(old.index)]
    rows += [(part, name, "removed", "") for name in old.index.difference(new.index)]
    kept = old.index.intersection(new.index).sort_values()
    old, new = (side.loc[kept].astype(object).fillna("blank") for side in (old, new))
    differs = old != new
    for name in kept[differs.any(axis=1)]:
        columns = old.columns[differs.loc[name]]
        detail = "; ".join(f"{c}: {old.at[name, c]} to {new.at[name, c]}" for c in columns)
        rows.append((part, name, "changed", detail))
    return list(rows)
