"""Which points some links join, and which of the links lie on no loop."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np

# From where to where in the order of marked points its far side lies, and the link's two ends.
Bridge = tuple[int, int, tuple[int, int]]


def joined(nodes: int, ends: np.ndarray) -> np.ndarray:
    """A number for each of that many nodes, shared by those that these wire ends join."""
    size = nodes + ends[1].max(initial=-1) + 1
    return components(size, ends[0], nodes + ends[1])[:nodes]


def components(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each of that many points, shared by those that these pairs link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(int)


def bridges(
    links: Mapping[int, list[int]] | Sequence[list[int]], root: int, marked: np.ndarray
) -> tuple[list[int], list[Bridge]]:
    """Depth first from a marked point, by Tarjan's rule: the marked points, and the bridges."""
    order, found = [root], []
    entered, lowest = {root: 0}, {root: 0}
    stack = [(root, -1, 0, iter(links[root]))]
    while stack:
        at, parent, start, onward = stack[-1]
        step = next(onward, None)
        if step is None:
            stack.pop()
            if parent >= 0:
                lowest[parent] = min(lowest[parent], lowest[at])
                if lowest[at] > entered[parent]:
                    found.append((start, len(order), (parent, at)))
        elif step not in entered:
            entered[step] = lowest[step] = len(entered)
            stack.append((step, at, len(order), iter(links[step])))
            if marked[step]:
                order.append(step)
        elif step != parent:
            lowest[at] = min(lowest[at], entered[step])
    return order, found


def members(groups: np.ndarray, count: int, values: np.ndarray | None = None) -> list[list[int]]:
    """For each group from 0 to count - 1, its values, or else its positions."""
    order = np.argsort(groups, kind="stable")
    bounds = np.searchsorted(groups[order], np.arange(count + 1)).tolist()
    in_order = (order if values is None else values[order]).tolist()
    return [in_order[start:end] for start, end in pairwise(bounds)]
