"""Whether a new model may replace the current one unasked."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from faultgraph_models.metrics import class_scores

# A drop in mean F1 that is more than noise between folds.
_F1_TOLERANCE = 0.01


@dataclass(frozen=True)
class Performance:
    """How one model did on held-out labels."""

    real_faults: int
    # Those that it called a real fault of any kind.
    found: int
    mean_f1: float

    @classmethod
    def of(cls, truth: np.ndarray, said: np.ndarray, harmless: Collection[str]) -> "Performance":
        """From class names. `harmless` are the classes that need no repair."""
        is_real, called_real = (~np.isin(names, list(harmless)) for names in (truth, said))
        f1 = class_scores(truth, said, sorted(set(truth)))["f1"].mean()
        return cls(int(is_real.sum()), int((is_real & called_real).sum()), float(f1))

    @property
    def share_found(self) -> float:
        return self.found / max(self.real_faults, 1)


def objection(
    new: Performance | None, current: Performance, *, what: str = "real faults", slack: float = 0
) -> str | None:
    """Why the new model is worse, if it is. `slack` is the share of faults that it may lose."""
    if new is None or not new.real_faults:
        return f"no {what} could be held out, so nothing shows that it still finds them"
    if new.share_found < current.share_found - slack:
        return (
            f"it finds {new.found:,} of {new.real_faults:,} held-out {what} "
            f"({new.share_found:.1%}), and the current model finds {current.share_found:.1%}"
        )
    if new.mean_f1 < current.mean_f1 - _F1_TOLERANCE:
        return (
            f"its held-out mean F1 is {new.mean_f1:.3f}, and the current model's is "
            f"{current.mean_f1:.3f}"
        )
    return None
