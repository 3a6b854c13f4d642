"""The links of a net that lie on no loop, so that a break in one parts the net."""

from collections.abc import Mapping, Sequence

import numpy as np

# From where to where in the order of marked points its far side lies, and the link's two ends.
Bridge = tuple[int, int, tuple[int, int]]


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
