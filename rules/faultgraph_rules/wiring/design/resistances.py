"""What wires and parts should read: each by itself, and between two points of a network."""

import math

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.connectivity import components
from faultgraph_schema.wiring import parts as kinds
from faultgraph_schema.wiring.tables import MAX_RESISTANCE_OHMS

# A larger mesh isn't solved, and predicts nothing.
MOST_POINTS = 3000
# What contacts and a warm day may add to a path's own resistance.
ALLOWANCE_OHMS = 1.0


def wire_limit(own_ohms: np.ndarray) -> np.ndarray:
    """Our default for a path of wires that has this resistance itself."""
    return np.fmax(MAX_RESISTANCE_OHMS, ALLOWANCE_OHMS + own_ohms)


def wire_ohms(wires: pd.DataFrame) -> np.ndarray:
    """Each row's whole wire, from its gauge, length and material. NaN where one isn't known."""
    gauge, gauges = pd.factorize(wires["gauge"])
    area = np.array([*map(_square_millimetres, gauges), np.nan])[gauge]
    material, materials = pd.factorize(wires["material"])
    resistivity = [kinds.RESISTIVITY.get(name, np.nan) for name in (*materials, kinds.COPPER)]
    return np.array(resistivity)[material] * wires["length_metres"].to_numpy() / area


def _square_millimetres(gauge: str) -> float:
    size, unit = gauge.split()
    if unit != "AWG":
        return float(size)
    # 2/0 is the size after 0, which is 1/0.
    number = 1 - int(size[:-2]) if size.endswith("/0") else int(size)
    return math.pi / 4 * (0.127 * 92 ** ((36 - number) / 39)) ** 2


class ValuedParts:
    """The resistors, coils, lamps, diodes and stated ranges. Each array has an entry for each."""

    def __init__(self, parts: pd.DataFrame, near: np.ndarray, far: np.ndarray) -> None:
        self.names, self.kinds = (parts[name].to_numpy(dtype=object) for name in ("part", "kind"))
        # The two pins that each lies between. A diode's anode is near.
        self.near, self.far, self.ends = near, far, np.array([near, far])
        self.resistive = np.isin(self.kinds, kinds.RESISTIVE)
        self.diode, self.stated = self.kinds == kinds.DIODE_PART, self.kinds == kinds.STATED_RANGE

        value, tolerance = parts["value"].to_numpy(), parts["tolerance"].to_numpy()
        self.has_tolerance = ~np.isnan(tolerance)
        usual = kinds.DEFAULT_DROP_TOLERANCE / np.where(np.isnan(value), 1, 2)
        usual = np.where(self.diode, usual, kinds.DEFAULT_TOLERANCE * value)
        self.value = np.where(self.diode & np.isnan(value), kinds.DEFAULT_DROP, value)
        tolerance = np.where(self.has_tolerance, tolerance, usual)
        self.least, self.most = (self.value - tolerance).clip(0), self.value + tolerance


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
