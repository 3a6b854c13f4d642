"""What a cycle of raw vibration is summed up by."""

import numpy as np

from faultgraph_schema.rudder.rig import BANDS

# Keeps a silent channel's features finite.
_FLOOR = 1e-30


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
