"""Per-cycle features of raw signals, vibration among them."""

import numpy as np
import pandas as pd

from faultgraph_schema.rudder.rig import (
    BANDS,
    CYCLE_QUARTERS,
    QUARTER_STATISTICS,
    VIBRATION_FEATURES,
    RigDescription,
)

# Keeps a silent channel's features finite.
_FLOOR = 1e-30


def cycle_features(
    signals: pd.DataFrame, cycle: np.ndarray, description: RigDescription
) -> pd.DataFrame:
    """One row for each cycle number. Samples come cycle by cycle, each in time order.

    Roughness is the root mean square of the step between samples. A stroke's phases differ more
    than its faults do, so each quarter of the cycle is also summed up apart.
    """
    whole = signals.groupby(cycle)
    features = {
        "mean": whole.mean(),
        "std": whole.std(ddof=0),
        "roughness": (whole.diff() ** 2).groupby(cycle).mean() ** 0.5,
    }
    quarter = whole.cumcount().to_numpy() * CYCLE_QUARTERS // np.bincount(cycle)[cycle]
    for part in range(CYCLE_QUARTERS):
        samples = signals[quarter == part].groupby(cycle[quarter == part])
        found = samples.mean(), samples.std(ddof=0), samples.min(), samples.max()
        for name, table in zip(QUARTER_STATISTICS, found, strict=True):
            features[f"q{part + 1}_{name}"] = table
    columns: dict[str, np.ndarray] = {}
    for signal in signals.columns:
        names = description.features(signal)
        if names == VIBRATION_FEATURES:
            cycles = np.split(signals[signal].to_numpy(float), np.flatnonzero(np.diff(cycle)) + 1)
            each = list(np.array([*map(vibration_features, cycles)]).T)
        else:
            each = [features[name][signal] for name in names]
        columns |= {f"{signal}_{name}": it for name, it in zip(names, each, strict=True)}
    return pd.DataFrame(columns).reset_index(drop=True)


def cut_by_length(run: pd.Series, length: int) -> pd.Series:
    """Each sample's cycle, over runs in a row. What is left at a run's end joins its last cycle."""
    by_run = run.groupby(run)
    place = np.minimum(by_run.cumcount() // length, by_run.transform("size") // length - 1)
    return place.groupby([run, place]).ngroup()


def vibration_features(samples: np.ndarray) -> np.ndarray:
    """As `VIBRATION_FEATURES`, about the cycle's mean. A blank sample leaves them all blank.

    A band's energy is in decibels. The envelope is of the top two octaves, where a bearing's
    impacts ring, and each of its bands gives its highest line, as a share of its mean.
    """
    centred, count = samples - samples.mean(), len(samples)
    power = np.mean(centred**2) + _FLOOR
    spectrum = np.fft.rfft(centred) / count
    # Each line's octave below half the sampling rate, from 0 for the highest.
    octave = np.floor(-np.log2(np.arange(1, len(spectrum)) * 2 / count)).astype(int)
    energies = np.bincount(octave.clip(max=BANDS - 1), 2 * np.abs(spectrum[1:]) ** 2, BANDS)

    envelope = np.abs(np.fft.ifft(np.append(0, spectrum[1:] * (octave < 2)), count))
    lines = 2 * np.abs(np.fft.rfft(envelope))[1:] / (envelope.sum() + _FLOOR)
    slow = (octave - 2).clip(max=BANDS - 1)
    peaks = [lines[slow == band].max(initial=0) for band in range(BANDS)]
    shape = np.mean(centred**4) / power**2, np.abs(centred).max() / np.sqrt(power)
    found = np.array(
        [np.sqrt(power), *shape, *10 * np.log10(energies + _FLOOR)[::-1], *peaks[::-1]]
    )
    return found if np.isfinite(power) else found * np.nan
