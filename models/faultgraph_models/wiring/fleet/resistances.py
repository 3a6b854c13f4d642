"""A passing reading is its wire's usual value, times the day's, plus two connectors' contacts.

What remains, against the scatter of wires like it, shows the marginal ones.
"""

import warnings

import numpy as np
import pandas as pd

from faultgraph_models.wiring.fleet.line import Line
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.fleet import FEWEST_SIBLINGS, MARGINAL, USUAL
from faultgraph_schema.wiring.tables import CONTINUITY, INSULATION

MARGINAL_SIGMAS = 5.5
# The least scatter that is believed, as a logarithm: a meter's for continuity and for insulation.
_LEAST_SIGMA = 0.01, 0.2
# Scatter is pooled over wires of like value, in classes of at least this many.
_POOLED, _MOST_CLASSES = 100, 12
_SIGMAS_PER_MAD = 1.4826
_ROUNDS = 16


def median(values: np.ndarray, axis: int | None = 0) -> np.ndarray:
    """Of those that are given, and NaN where none is."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmedian(values, axis=axis)


def scatter(values: np.ndarray, axis: int | None = 0) -> np.ndarray:
    """From one airframe to the next, so that neither a trend nor an outlier adds to it."""
    return median(np.abs(np.diff(values, axis=0)), axis) * _SIGMAS_PER_MAD / np.sqrt(2)


class Resistances:
    """Each airframe's latest reading of each wire, by airframe and wire.

    With `known`, which is an earlier fit's `usual_table`, no other airframe is needed.
    """

    def __init__(self, line: Line, known: pd.DataFrame | None = None) -> None:
        self.line, rows = line, line.readings[line.readings["node"] >= 0]
        pins = len(line.pins) + 1
        code = (rows["node"].to_numpy(int) * pins + rows["other"] + 1) * 2 + rows["insulation"]
        wire, codes = pd.factorize(code.to_numpy() << 16 | rows["made"].to_numpy())
        codes, self._made = codes >> 16, codes.astype(np.uint16)
        self.node, self.other = codes // 2 // pins, codes // 2 % pins - 1
        self.insulation = codes % 2 == 1

        def latest(column: str, blank: float) -> np.ndarray:
            values = np.full((line.size, len(codes)), blank, rows[column].dtype)
            values[rows["airframe"], wire] = rows[column]
            return values

        self.ohms, self.run = latest("ohms", np.nan), latest("run", -1)
        self._through = latest("connector", -1), latest("other_connector", -1)
        # Each connector's contact on each airframe, above that day's usual one.
        self.contacts = np.full((line.size, len(line.connectors)), np.nan)
        if known is None:
            self._learn()
        else:
            found = self._wires().merge(known, how="left")
            self.usual, self.sigma = found["usual"].to_numpy(), found["sigma"].to_numpy()
            self._fit_days()

    def _learn(self) -> None:
        siblings = np.isfinite(self.ohms).sum(axis=0)
        self.usual = np.where(siblings >= FEWEST_SIBLINGS, median(self.ohms), np.nan)
        self._fit_days()
        self.usual = self.usual * median(self.ohms / self.expected)
        self._fit_days()

        remainder, sigma = self.remainder(), np.full(len(siblings), np.nan)
        for insulation, least in enumerate(_LEAST_SIGMA):
            wires = np.flatnonzero((self.insulation == insulation) & np.isfinite(self.usual))
            classes = np.clip(len(wires) // _POOLED, 1, _MOST_CLASSES)
            for like in np.array_split(wires[self.usual[wires].argsort()], classes):
                sigma[like] = np.fmax(scatter(remainder[:, like], None), least)
        # A meter that shows few digits reads alike, but for a step now and then.
        step = _last_digit(self.ohms[:, ~self.insulation])
        sigma = np.fmax(sigma, 0.4 * step / self.usual)
        # A wire that is much less steady than its like is held to its own scatter.
        own = scatter(remainder) / (1 + 3 / np.sqrt(siblings.clip(1)))
        self.sigma = np.fmax(sigma, own) * np.sqrt(1 + 1.6 / siblings.clip(1))

    def _fit_days(self) -> None:
        self.expected = np.full(self.ohms.shape, np.nan)
        for airframe, ohms in enumerate(self.ohms):
            read = np.isfinite(ohms * self.usual)
            for run in np.unique(self.run[airframe, read])[::-1]:
                here = read & (self.run[airframe] == run)
                # Damp air lowers all insulation alike. A few readings can't show that.
                of_day = np.append(np.ones(2), (ohms / self.usual)[here & self.insulation])
                wires = here & self.insulation
                self.expected[airframe, wires] = self.usual[wires] * np.median(of_day)
                if (wires := here & ~self.insulation).any():
                    ends = [through[airframe, wires] + 1 for through in self._through]
                    self.expected[airframe, wires], contacts = _fit_day(
                        ohms[wires], self.usual[wires], ends, len(self.line.connectors)
                    )
                    np.copyto(self.contacts[airframe], contacts, where=np.isfinite(contacts))

    def remainder(self) -> np.ndarray:
        """As a logarithm, and positive on the bad side."""
        return np.log(self.ohms / self.expected) * np.where(self.insulation, -1, 1)

    def _wires(self) -> pd.DataFrame:
        names = np.append(self.line.pins.index.to_numpy(object), "")
        kind = np.where(self.insulation, INSULATION, CONTINUITY)
        columns = {"node": names[self.node], "other": names[self.other], "kind": kind}
        return pd.DataFrame(columns, dtype="str").assign(made=self._made)

    def usual_table(self) -> pd.DataFrame:
        return table(USUAL, self._wires().assign(usual=self.usual, sigma=self.sigma).dropna())

    def marginal(self) -> pd.DataFrame:
        """As `MARGINAL`, with the numbers of each one's `airframe`, `wire` and run, `of_run`."""
        sigmas = self.remainder() / self.sigma
        at = airframe, wire = np.nonzero(sigmas >= MARGINAL_SIGMAS)
        wires = self._wires().iloc[wire]
        columns = {
            "serial": self.line.names[airframe],
            "from": wires["node"].to_numpy(),
            "to": wires["other"].replace("", None).to_numpy(),
            "ohms": [float(f"{ohms:.6g}") for ohms in self.ohms[at]],
            "expected": [float(f"{ohms:.4g}") for ohms in self.expected[at]],
            "sigmas": sigmas[at].round(1),
            "test": wires["kind"].to_numpy(),
            "run": self.line.runs["run"].to_numpy()[self.run[at]],
        }
        listed = table(MARGINAL, columns).assign(airframe=airframe, wire=wire, of_run=self.run[at])
        return listed.sort_values(
            ["airframe", "sigmas"], ascending=[True, False], ignore_index=True
        )


def _last_digit(ohms: np.ndarray) -> float:
    values = ohms[np.isfinite(ohms)]
    whole = (step for step in (0.1, 0.01) if np.allclose(values / step, (values / step).round()))
    return next(whole, 0.0)


def _fit_day(
    ohms: np.ndarray, usual: np.ndarray, ends: list[np.ndarray], connectors: int
) -> tuple[np.ndarray, np.ndarray]:
    """One run's expected values and contacts, by Huber's weights. Connector 0 stands for none."""
    day = np.median(np.append(np.ones(2), ohms / usual))
    contact, expected = np.zeros(connectors + 1), day * usual
    for _ in range(_ROUNDS):
        off = ohms - expected
        weight = 1 / np.maximum(1, np.abs(off) / max(2 * np.median(np.abs(off)), 1e-4))
        pull, total = (
            sum(np.bincount(end, values, connectors + 1) for end in ends)
            for values in (weight * off, weight)
        )
        # Both ends answer the same remainder, so neither takes it all. One wire moves neither.
        contact[1:] += (0.7 * (pull - contact / 2) / (total + 0.5))[1:]
        added = contact[ends[0]] + contact[ends[1]]
        if (spread := usual - np.average(usual, weights=weight)).any() and len(ohms) > _POOLED:
            change = (weight * spread) @ (ohms - added - day * usual) / ((weight * spread) @ spread)
            day = np.clip(day + change, 0.5, 2)
        level = np.average(ohms - added - day * usual, weights=weight) * (len(ohms) > _POOLED)
        expected = day * usual + added + level
    used = np.where(total > 0, contact, np.nan)[1:]
    return expected.clip(usual / 2), used - median(used)
