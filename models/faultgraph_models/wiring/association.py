"""The association score f(Nᵢ, Nⱼ) of TN-GTN's equation 2.

Two nodes are *alike* when they are on one plug or on plugs of one type. They are *near* when they
are on one plug, one tester connector or look-alike plugs. Each gives half a point.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from faultgraph_models.wiring.aircraft_graph import group_total
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import graph as g

PARTNERS = 3


def _plug_kinds(run: RunGraph) -> np.ndarray:
    """A number for each plug's type. A plug with no type is alike only to itself."""
    kinds, names = pd.factorize(run.aircraft.plug_types)
    return np.where(kinds < 0, len(names) + np.arange(len(kinds)), kinds)


def _near_plugs(run: RunGraph) -> sparse.csr_array:
    aircraft = run.aircraft
    count = len(aircraft.plug_names)
    alike = sparse.coo_array(
        (np.ones(aircraft.alike.shape[1]), tuple(aircraft.alike)), (count, count)
    )
    return (alike + sparse.eye_array(count)).tocsr()


def pair_scores(run: RunGraph, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    aircraft = run.aircraft
    kinds, count = _plug_kinds(run)[aircraft.plug], len(aircraft.plug_names)
    plug, other = aircraft.plug[first], aircraft.plug[second]
    near = (plug == other) | np.isin(
        plug * count + other, aircraft.alike[0] * count + aircraft.alike[1]
    )
    near |= (aircraft.connector[first] >= 0) & (
        aircraft.connector[first] == aircraft.connector[second]
    )
    return 0.5 * (kinds[first] == kinds[second]) + 0.5 * near


def score_sums(run: RunGraph, values: np.ndarray) -> np.ndarray:
    """Σⱼ f(Nᵢ, Nⱼ) valuesⱼ over all j ≠ i, from group totals, so in linear time."""
    aircraft = run.aircraft
    shape = len(aircraft.plug_names), len(aircraft.equipment_names) + 1
    place = aircraft.plug, aircraft.connector + 1
    on_near_plugs = _near_plugs(run) @ sparse.coo_array((values, place), shape).tocsr()
    counted_twice = on_near_plugs[place] * (aircraft.connector >= 0)
    near = (
        on_near_plugs.sum(axis=1)[aircraft.plug]
        + group_total(aircraft.connector, values)
        - counted_twice
    )
    alike = group_total(_plug_kinds(run)[aircraft.plug], values)
    return 0.5 * (alike + near) - values


def strongest_partners(run: RunGraph, path_weights: Mapping[str, float]) -> pd.DataFrame:
    """Each failed node's few strongest failed partners, with the meta-path that links them."""
    aircraft = run.aircraft
    failed = pd.DataFrame({"node": run.failed})
    links: dict[tuple[g.EdgeType, ...], np.ndarray] = {
        (g.WIRE,): aircraft.edges[g.WIRE].T,
        (g.ADJACENT,): aircraft.adjacent.T,
    }
    for path, groups in (((g.NP, g.PN), aircraft.plug), ((g.NE, g.EN), aircraft.connector)):
        # A few neighbours in the group stand for it: all of its pairs would be quadratic.
        grouped = failed.assign(group=groups[run.failed], plug=aircraft.plug[run.failed])
        grouped = grouped[grouped["group"] >= 0].sort_values(["group", "plug", "node"])
        shifts = [shift for shift in range(-PARTNERS, PARTNERS + 1) if shift]
        beside = [grouped.groupby("group")["node"].shift(shift) for shift in shifts]
        pairs = pd.concat([pd.concat([grouped["node"], one], axis=1) for one in beside])
        links[path] = pairs.dropna().to_numpy(dtype=int)
    first_failed = failed.assign(plug=aircraft.plug[run.failed])
    through_alike = first_failed.merge(
        pd.DataFrame(aircraft.alike.T, columns=["plug", "other"])
    ).merge(first_failed.groupby("plug").head(PARTNERS), left_on="other", right_on="plug")
    links[g.NP, g.ALIKE, g.PN] = through_alike[["node_x", "node_y"]].to_numpy()

    candidates = pd.concat(
        pd.DataFrame(pairs, columns=["node", "partner"]).assign(meta_path=g.meta_path_name(path))
        for path, pairs in links.items()
    )
    both = candidates[candidates[["node", "partner"]].isin(run.failed).all(axis=1)]
    node, partner = both["node"].to_numpy(), both["partner"].to_numpy()
    scored = both.assign(
        score=pair_scores(run, node, partner),
        weight=both["meta_path"].map(path_weights),
        node=aircraft.node_names[node],
        partner=aircraft.node_names[partner],
    )
    ranked = scored.sort_values(
        ["node", "score", "weight", "partner"], ascending=[True, False, False, True]
    )
    return ranked.drop_duplicates(["node", "partner"]).groupby("node").head(PARTNERS)
