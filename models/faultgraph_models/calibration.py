"""Temperature scaling, which changes confidences and never the likeliest class."""

import numpy as np
from scipy.special import log_softmax

_TEMPERATURES = np.geomspace(0.25, 8, 101)


def tempered(logits: np.ndarray, temperature: float, floor: float = 0) -> np.ndarray:
    """Log-probabilities. With a `floor` under each probability, no class is ruled out."""
    opinion = log_softmax(logits / temperature, axis=1)
    return np.log(np.exp(opinion) + floor) if floor else opinion


def log_loss(logits: np.ndarray, targets: np.ndarray, weights: np.ndarray | float = 1) -> float:
    return -float(np.sum(weights * log_softmax(logits, axis=1)[np.arange(len(targets)), targets]))


def fit_temperature(
    logits: np.ndarray,
    targets: np.ndarray,
    *,
    weights: np.ndarray | float = 1,
    floor: float = 0,
    among: np.ndarray = _TEMPERATURES,
) -> float:
    """The divisor of held-out logits [rows, classes] that makes their class indices likeliest.

    A weak pull towards 1 stops a few rows with no mistake from making the model sure of all.
    """
    losses = [
        2 * np.log(it) ** 2 + log_loss(tempered(logits, it, floor), targets, weights)
        for it in among
    ]
    return float(among[np.argmin(losses)])
