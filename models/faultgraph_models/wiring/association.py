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
from faultgraph_rules.wiring.design.connectivity import members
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
    aircraft, failed = run.aircraft, run.failed
    links: dict[tuple[g.EdgeType, ...], np.ndarray] = {
        (g.WIRE,): aircraft.edges[g.WIRE],
        (g.ADJACENT,): aircraft.adjacent,
        (g.NP, g.PN): _neighbours_in(aircraft.plug, aircraft.plug, failed),
        (g.NE, g.EN): _neighbours_in(aircraft.connector, aircraft.plug, failed),
        (g.NP, g.ALIKE, g.PN): _on_look_alikes(run),
    }
    paths = np.array([g.meta_path_name(path) for path in links], dtype=object)
    pairs = np.hstack(list(links.values()))
    path = np.arange(len(links)).repeat([found.shape[1] for found in links.values()])
    both_failed = (run.result[pairs] == g.FAILED).all(axis=0)
    (node, partner), path = pairs[:, both_failed], path[both_failed]
    scored = pd.DataFrame(
        {
            "node": aircraft.node_names[node],
            "partner": aircraft.node_names[partner],
            "meta_path": paths[path],
            "score": pair_scores(run, node, partner),
            "weight": np.array([path_weights.get(name, np.nan) for name in paths])[path],
        }
    )
    ranked = scored.sort_values(
        ["node", "score", "weight", "partner"], ascending=[True, False, False, True]
    )
    return ranked.drop_duplicates(["node", "partner"]).groupby("node").head(PARTNERS)


def _neighbours_in(groups: np.ndarray, plug: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """[2, pairs]. A few neighbours in a group stand for it: all of its pairs would be quadratic."""
    nodes = nodes[groups[nodes] >= 0]
    nodes = nodes[np.lexsort((plug[nodes], groups[nodes]))]
    pairs = np.hstack([[nodes[:-step], nodes[step:]] for step in range(1, PARTNERS + 1)])
    pairs = pairs[:, groups[pairs[0]] == groups[pairs[1]]]
    return np.hstack([pairs, pairs[::-1]])


def _on_look_alikes(run: RunGraph) -> np.ndarray:
    """[2, pairs]: each failed node with the first few failed nodes of its plug's look-alikes."""
    aircraft = run.aircraft
    on_plug = members(aircraft.plug[run.failed], len(aircraft.plug_names), run.failed)
    pairs = [
        (node, partner)
        for plug, other in aircraft.alike.T.tolist()
        for partner in on_plug[other][:PARTNERS]
        for node in on_plug[plug]
    ]
    return np.array(pairs, int).reshape(-1, 2).T
