"""How healthy runs differ from one another, as shifts that training can add to any moment."""

import numpy as np
import pandas as pd
import torch

from faultgraph_models.rudder.features import Features

# The share of a batch that is shifted. The rest is seen as it was measured.
_SHIFTED = 2 / 3


class Spread:
    """A few specimens of each fault are learned by heart. Shifted, each stands for many."""

    def __init__(self, healthy: Features) -> None:
        cells = np.unique(healthy.condition, axis=0, return_inverse=True)[1]
        centres = pd.DataFrame(healthy.context).groupby(cells).transform("mean").to_numpy()
        self._shifts = healthy.context - centres

    def draw(self, count: int) -> np.ndarray:
        """[count, parameters], from torch's random numbers."""
        sizes = torch.randn(count, 1) * (torch.rand(count, 1) < _SHIFTED)
        return sizes.numpy() * self._shifts[torch.randint(len(self._shifts), (count,)).numpy()]
