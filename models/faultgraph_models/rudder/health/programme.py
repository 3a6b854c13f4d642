"""What a whole test covers, as healthy runs show or as rig.toml states."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.conditions import Conditions, NumericCondition, numbers_in
from faultgraph_rules.rudder.whole_test import Coverage, Lack, lacks
from faultgraph_schema.rudder.moments import Moments, by_run
from faultgraph_schema.wording import some

# A run needs this share of the least that healthy runs cover, and less where they vary.
_SLACK = 0.8
# A clock jitters, so a stated sample rate is met to within this share.
_OF_STATED_RATE = 0.95
# One run says little of the next. That needs this share of its length, or so many moments.
_OF_ONE_RUN, _ENOUGH_MOMENTS = 0.1, 10
# One healthy run in so many may itself have been cut short.
_ONE_IN = 20


@dataclass(frozen=True)
class Setting:
    """A value of one condition. A number is visited by any within its `reach`."""

    condition: int
    value: float | str
    reach: float

    def is_visited(self, moments: Moments) -> np.ndarray:
        column = pd.Series(moments.conditions[:, self.condition], dtype=object)
        if isinstance(self.value, str):
            return (column.astype("str") == self.value).to_numpy()
        return np.abs(numbers_in(column) - self.value) <= self.reach


@dataclass(frozen=True)
class Programme:
    """A rig's test: the settings that it visits, and the least that it covers."""

    settings: list[Setting]
    least: Coverage
    # Whether the sample rate is by the clock.
    is_timed: bool
    # The usual time between moments, or 0. Moments that come faster cover less of the test.
    step: float

    @classmethod
    def fit(cls, healthy: Moments, conditions: Conditions) -> "Programme":
        stated, lengths = healthy.layout.test, np.bincount(healthy.run)
        length: float = _SLACK * _least(lengths) ** 2 / np.median(lengths)
        if len(lengths) == 1:
            length = min(_OF_ONE_RUN * lengths[0], _ENOUGH_MOMENTS)

        steps = _steps(healthy)
        is_timed = "sample_rate" in stated or bool(np.mean(steps > 0) > 0.5)
        rates = _sample_rates(healthy, is_timed)
        rate = step = 0.0
        if (rates > 0).any():
            rate = _SLACK * _least(rates[rates > 0]) ** 2 / np.nanmedian(rates)
        if is_timed and "moments" not in stated and (steps > 0).any():
            step = _SLACK * steps[steps > 0].min()
        if "sample_rate" in stated:
            rate = _OF_STATED_RATE * stated["sample_rate"]

        settings, visits = _settings(healthy, conditions)
        length = stated["moments"] if "moments" in stated else max(np.ceil(length), 1)
        return cls(settings, Coverage(float(length), float(rate), visits), is_timed, float(step))

    def covered(self, moments: Moments) -> list[Coverage]:
        """By each run."""
        lengths = np.bincount(moments.run).astype(float)
        rates = _sample_rates(moments, self.is_timed)
        if self.is_timed:
            # One moment has no rate. Whether it is enough is a matter of length.
            rates[lengths == 1] = np.inf
        if self.step:
            lengths *= np.fmin(_steps(moments) / self.step, 1)
        visits = _visits(moments, self.settings)
        return [Coverage(*run) for run in zip(lengths, rates, visits, strict=True)]

    def missing(self, run: Coverage, conditions: list[str]) -> list[str]:
        """A sentence for each thing that the run lacks."""
        least, unvisited = self.least, []
        for setting, visits, needed in zip(self.settings, run.visits, least.visits, strict=True):
            value = setting.value if isinstance(setting.value, str) else f"{setting.value:.4g}"
            if visits < needed:
                unvisited.append(f"{conditions[setting.condition]} {value}")
        per = "for each unit of time" if self.is_timed else "a cycle"
        rate = f"{run.sample_rate:.3g}" if run.sample_rate > 0 else "no times to show it"
        sentences = {
            Lack.LENGTH: f"The run is too short: it covers {int(run.moments):,} of the "
            f"{least.moments:,.0f} moments that a test takes.",
            Lack.SAMPLE_RATE: f"A test takes {least.sample_rate:.3g} samples {per}, and the run "
            f"has {rate}.",
            Lack.SETTINGS: f"The run has too few moments, or none, at {some(unvisited)}.",
        }
        return [sentences[lack] for lack in lacks(run, least)]


def _least(of_runs: np.ndarray) -> float:
    """The least, but for a few runs that lie under half of the next."""
    ranked = np.sort(of_runs)
    few = -(-len(ranked) // _ONE_IN) if len(ranked) >= 5 else 0
    gaps = np.flatnonzero(ranked[:few] < ranked[1 : few + 1] / 2)
    return float(ranked[gaps[-1] + 1 if len(gaps) else 0])


def _settings(healthy: Moments, conditions: Conditions) -> tuple[list[Setting], np.ndarray]:
    """Those that are stated, or that healthy runs visit regularly, and the visits needed."""
    stated = healthy.layout.test.get("conditions", {})
    needed: dict[Setting, float] = {}
    for number, condition in enumerate(conditions.columns):
        reach = 0.0
        if isinstance(condition, NumericCondition):
            values, reach = condition.centres.tolist(), condition.tolerance
            if condition.degree and len(values) > 1:
                reach = max(reach, np.diff(values).max() / 2)
        else:
            values = list(condition.names)
        if (name := healthy.layout.conditions[number]) in stated:
            reach = getattr(condition, "tolerance", 0.0)
            needed |= {Setting(number, value, reach): 1.0 for value in stated[name]}
            continue
        settings = [Setting(number, value, float(reach)) for value in values]
        visits = _visits(healthy, settings)
        shares = visits / np.bincount(healthy.run)[:, None]
        for setting, counts, share in zip(settings, visits.T, shares.T, strict=True):
            # A setting that comes up by chance has a share that varies from run to run.
            if len(counts) > 1 and _least(share) > np.median(share) / 2:
                needed[setting] = max(_least(counts) // 2, 1)
    return list(needed), np.array(list(needed.values()), float)


def _visits(moments: Moments, settings: list[Setting]) -> np.ndarray:
    """[runs, settings]."""
    counts = [np.bincount(moments.run, setting.is_visited(moments)) for setting in settings]
    return np.reshape(counts, (len(settings), moments.starts.sum())).T


def _steps(moments: Moments) -> np.ndarray:
    """Each run's usual time from one moment to the next, or NaN."""
    times = np.full(len(moments), np.nan) if moments.times is None else moments.times
    steps = []
    for run in by_run(times, moments.starts):
        # A coarse clock repeats itself, so each tick is shared among the moments that it covers.
        ticks = np.flatnonzero(np.diff(run) > 0)
        each = np.diff(run)[ticks] / np.diff(ticks, prepend=-1)
        steps.append(np.median(each) if len(each) else np.nan)
    return np.array(steps)


def _sample_rates(moments: Moments, is_timed: bool) -> np.ndarray:
    samples = np.ones(len(moments)) if moments.samples is None else moments.samples
    usual = np.array([np.median(run) for run in by_run(samples, moments.starts)])
    return usual / _steps(moments) if is_timed else usual
