"""Temperature scaling, which changes confidences and never the likeliest class."""

import numpy as np
from scipy.special import log_softmax

_TEMPERATURES = np.geomspace(0.25, 8, 101)


def fit_temperature(logits: np.ndarray, targets: np.ndarray) -> float:
    """The divisor of held-out logits [rows, classes] that makes their class indices likeliest.

    A weak pull towards 1 stops a few rows with no mistake from making the model sure of all.
    """
    rows = np.arange(len(targets))
    losses = [
        2 * np.log(temperature) ** 2 - log_softmax(logits / temperature, 1)[rows, targets].sum()
        for temperature in _TEMPERATURES
    ]
    return float(_TEMPERATURES[np.argmin(losses)])
