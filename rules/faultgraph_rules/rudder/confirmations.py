"""What a run's confirmations come to. None is ever deleted: a later one overrules it."""

from collections.abc import Sequence

import numpy as np

HOLDS, CORRECTED, WITHDRAWN = "holds", "corrected", "withdrawn"


def states(stretches: Sequence[tuple[int, int, bool]]) -> list[str]:
    """Of one run's confirmations, oldest first, each as its first and last moment and whether it
    was withdrawn."""
    ruling = np.full(max((last for _, last, _ in stretches), default=0), -1)
    for number, (first, last, is_withdrawn) in enumerate(stretches):
        if not is_withdrawn:
            ruling[first - 1 : last] = number
    return [
        WITHDRAWN if is_withdrawn else HOLDS if number in ruling else CORRECTED
        for number, (_, _, is_withdrawn) in enumerate(stretches)
    ]
