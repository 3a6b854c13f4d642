"""The association score f(Nᵢ, Nⱼ) of TN-GTN's equation 2.

Two nodes are *alike* when they are on one plug or on plugs of one type. They are *near* when they
are on one plug, one tester connector or look-alike plugs. Each gives half a point.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from faultgraph_models.wiring.run_view import RunView, total
from faultgraph_schema.wiring import graph as g

PARTNERS = 3


def _plug_kinds(view: RunView) -> np.ndarray:
    """A number for each plug's type. A plug with no type is alike only to itself."""
    kinds, names = pd.factorize(view.plug_types)
    return np.where(kinds < 0, len(names) + np.arange(len(kinds)), kinds)


def _near_plugs(view: RunView) -> sparse.csr_array:
    count = len(view.plug_names)
    alike = sparse.coo_array((np.ones(view.alike.shape[1]), tuple(view.alike)), (count, count))
    return (alike + sparse.eye_array(count)).tocsr()


def pair_scores(view: RunView, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    kinds, count = _plug_kinds(view)[view.plug], len(view.plug_names)
    plug, other = view.plug[first], view.plug[second]
    near = (plug == other) | np.isin(plug * count + other, view.alike[0] * count + view.alike[1])
    near |= (view.connector[first] >= 0) & (view.connector[first] == view.connector[second])
    return 0.5 * (kinds[first] == kinds[second]) + 0.5 * near


def score_sums(view: RunView, values: np.ndarray) -> np.ndarray:
    """Σⱼ f(Nᵢ, Nⱼ) valuesⱼ over all j ≠ i, from group totals, so in linear time."""
    shape = len(view.plug_names), len(view.equipment_names) + 1
    place = view.plug, view.connector + 1
    on_near_plugs = _near_plugs(view) @ sparse.coo_array((values, place), shape).tocsr()
    counted_twice = on_near_plugs[place] * (view.connector >= 0)
    near = on_near_plugs.sum(axis=1)[view.plug] + total(view.connector, values) - counted_twice
    alike = total(_plug_kinds(view)[view.plug], values)
    return 0.5 * (alike + near) - values


def strongest_partners(view: RunView, path_weights: Mapping[str, float]) -> pd.DataFrame:
    """Each failed node's few strongest failed partners, with the meta-path that links them."""
    failed = pd.DataFrame({"node": view.failed})
    links: dict[tuple[g.EdgeType, ...], np.ndarray] = {
        (g.WIRE,): view.wires.T,
        (g.ADJACENT,): view.adjacent.T,
    }
    for path, groups in (((g.NP, g.PN), view.plug), ((g.NE, g.EN), view.connector)):
        # A few neighbours in the group stand for it: all of its pairs would be quadratic.
        grouped = failed.assign(group=groups[view.failed], plug=view.plug[view.failed])
        grouped = grouped[grouped["group"] >= 0].sort_values(["group", "plug", "node"])
        shifts = [shift for shift in range(-PARTNERS, PARTNERS + 1) if shift]
        beside = [grouped.groupby("group")["node"].shift(shift) for shift in shifts]
        pairs = pd.concat([pd.concat([grouped["node"], one], axis=1) for one in beside])
        links[path] = pairs.dropna().to_numpy(dtype=int)
    first_failed = failed.assign(plug=view.plug[view.failed])
    through_alike = first_failed.merge(pd.DataFrame(view.alike.T, columns=["plug", "other"])).merge(
        first_failed.groupby("plug").head(PARTNERS), left_on="other", right_on="plug"
    )
    links[g.NP, g.ALIKE, g.PN] = through_alike[["node_x", "node_y"]].to_numpy()

    candidates = pd.concat(
        pd.DataFrame(pairs, columns=["node", "partner"]).assign(meta_path=g.meta_path_name(path))
        for path, pairs in links.items()
    )
    both = candidates[candidates[["node", "partner"]].isin(view.failed).all(axis=1)]
    node, partner = both["node"].to_numpy(), both["partner"].to_numpy()
    scored = both.assign(
        score=pair_scores(view, node, partner),
        weight=both["meta_path"].map(path_weights),
        node=view.names[node],
        partner=view.names[partner],
    )
    ranked = scored.sort_values(
        ["node", "score", "weight", "partner"], ascending=[True, False, False, True]
    )
    return ranked.drop_duplicates(["node", "partner"]).groupby("node").head(PARTNERS)
