"""The drift that healthy runs show too, and the sudden step that they don't."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.rudder.health.series import by_run, running_median

_SHORTEST_RUN = 20
# A step is the change of the running median over so many moments.
_LAG, _SPAN = 10, 5


@dataclass(frozen=True)
class Drift:
    # How far each parameter moves in a usual healthy run, beyond its noise.
    per_run: np.ndarray
    # How many runs showed it, and their usual length.
    runs: int
    length: int
    # The step from its own past that a drifting parameter may make. Infinite for the others.
    largest_step: np.ndarray

    @classmethod
    def none(cls, parameters: int) -> "Drift":
        return cls(np.zeros(parameters), 1, 1, np.full(parameters, np.inf))

    @classmethod
    def fit(cls, offsets: np.ndarray, position: np.ndarray, floor: np.ndarray) -> "Drift":
        """`offsets` are from what the conditions lead one to expect."""
        every = by_run(offsets, position == 0)
        runs = [run for run in every if len(run) >= _SHORTEST_RUN]
        if len(runs) < len(every) / 2:
            return cls.none(offsets.shape[1])
        noise = np.median([np.diff(run, axis=0).std(axis=0) for run in runs], axis=0) / 2**0.5
        moved = [
            np.ptp([part.mean(axis=0) for part in np.array_split(run, 4)], axis=0)
            - 3 * noise / np.sqrt(len(run) / 4)
            for run in runs
        ]
        # The first and last quarters lie three quarters of a run apart.
        per_run = np.median(moved, axis=0).clip(0) * 4 / 3
        steps = np.abs(_steps(offsets, position)[position >= _LAG])
        largest = np.maximum(2.5 * np.quantile(steps, 0.995, axis=0), 6 * floor)
        length = int(np.median([len(run) for run in runs]))
        return cls(per_run, len(every), length, np.where(per_run > 2 * noise, largest, np.inf))

    def allowance(self, position: np.ndarray) -> np.ndarray:
        """[moments, parameters]. Many runs show where a drift leads, and a few don't; and a run
        that goes on for longer than they did may drift for longer."""
        overtime = np.maximum(position / self.length - 1, 0)
        return np.outer(2 / self.runs + 1.5 * overtime, self.per_run)

    def steps(self, offsets: np.ndarray, position: np.ndarray) -> np.ndarray:
        """[moments, parameters]: above 1, a drifting parameter has left its own past."""
        sizes, drifts = np.zeros_like(offsets), np.isfinite(self.largest_step)
        sizes[:, drifts] = np.abs(_steps(offsets[:, drifts], position)) / self.largest_step[drifts]
        return sizes


def _steps(offsets: np.ndarray, position: np.ndarray) -> np.ndarray:
    smooth = running_median(offsets, position, _SPAN)
    return smooth - smooth[np.arange(len(smooth)) - np.minimum(position, _LAG)]
