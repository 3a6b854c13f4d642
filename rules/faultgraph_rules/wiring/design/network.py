"""The resistance between any two points of a network of resistors."""

import numpy as np

from faultgraph_rules.wiring.design.nets import components

# A larger mesh isn't solved, and predicts nothing.
MOST_POINTS = 3000


class Network:
    """Each connected group is held at zero at its busiest point, such as the structure.

    That leaves small meshes, and each one's matrix of conductances is inverted by itself.
    """

    def __init__(self, size: int, first: np.ndarray, second: np.ndarray, ohms: np.ndarray) -> None:
        short = ohms <= 0
        self._merged = components(size, first[short], second[short])
        first, second = self._merged[first], self._merged[second]
        kept = first != second
        first, second, siemens = first[kept], second[kept], 1 / ohms[kept]
        self._group = components(size, first, second)

        busiest = np.argsort(-np.bincount(np.append(first, second), minlength=size), kind="stable")
        self._free = np.ones(size, dtype=bool)
        self._free[busiest[np.unique(self._group[busiest], return_index=True)[1]]] = False
        inner = self._free[first] & self._free[second]
        self._mesh = components(size, first[inner], second[inner])
        sizes = np.bincount(self._mesh)
        self._width = sizes[self._mesh]
        order = np.argsort(self._mesh, kind="stable")
        self._row = np.empty(size, dtype=int)
        self._row[order] = np.arange(size) - (np.cumsum(sizes) - sizes)[self._mesh[order]]

        # All the matrices lie in one array, those of one size side by side.
        solved = self._free & (self._width <= MOST_POINTS)
        meshes = np.unique(self._mesh[solved])
        meshes = meshes[np.argsort(sizes[meshes], kind="stable")]
        cells = sizes[meshes] ** 2
        self._start = np.zeros(len(sizes), dtype=int)
        self._start[meshes] = np.cumsum(cells) - cells
        self._inverse = np.zeros(cells.sum())
        for one, other in ((first, second), (second, first)):
            for to, sign, rows in ((one, 1, solved[one]), (other, -1, solved[one] & inner)):
                np.add.at(self._inverse, self._cell(one[rows], to[rows]), sign * siemens[rows])
        for width in np.unique(sizes[meshes]):
            alike = meshes[sizes[meshes] == width]
            start = self._start[alike[0]]
            stack = self._inverse[start : start + len(alike) * width**2].reshape(-1, width, width)
            stack[:] = np.linalg.inv(stack)

    def between(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """In ohms: infinite where nothing joins the two, and NaN in a mesh that is too large."""
        one, other = self._merged[first], self._merged[second]
        ohms = self._volts(one, one) + self._volts(other, other) - 2 * self._volts(one, other)
        return np.where(self._group[one] == self._group[other], ohms.clip(0), np.inf)

    def transfer(
        self, one: np.ndarray, other: np.ndarray, near: np.ndarray, far: np.ndarray
    ) -> np.ndarray:
        """The volts from `near` to `far` for one amp from `one` to `other`. NaN if apart."""
        between = self.between
        with np.errstate(invalid="ignore"):
            return (
                between(one, far) + between(other, near) - between(one, near) - between(other, far)
            ) / 2

    def _volts(self, at: np.ndarray, source: np.ndarray) -> np.ndarray:
        """For one amp that goes in at `source`, and out at the point that is held at zero."""
        felt = self._free[at] & (self._mesh[at] == self._mesh[source])
        solved = felt & (self._width[at] <= MOST_POINTS)
        volts = np.where(felt, np.nan, 0.0)
        volts[solved] = self._inverse[self._cell(at[solved], source[solved])]
        return volts

    def _cell(self, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        return self._start[self._mesh[row]] + self._row[row] * self._width[row] + self._row[column]
