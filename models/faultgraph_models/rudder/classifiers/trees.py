"""Gradient-boosted trees on a moment and its context."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from faultgraph_models.rudder.features import Features

if TYPE_CHECKING:
    import lightgbm

_ROUNDS = 200


def class_weights(targets: np.ndarray, classes: int) -> np.ndarray:
    """Halfway to balanced: how often a fault was recorded says little of how much it matters."""
    weights = 1 / np.sqrt(np.maximum(np.bincount(targets, minlength=classes), 1))
    return weights / weights[targets].mean()


@dataclass(frozen=True)
class Trees:
    # LightGBM's own text format.
    text: str

    @classmethod
    def fit(cls, features: Features, targets: np.ndarray, classes: int, seed: int) -> "Trees":
        import lightgbm

        settings = {
            "objective": "multiclass",
            "num_class": classes,
            "learning_rate": 0.1,
            "num_leaves": 15,
            "min_data_in_leaf": int(np.clip(len(targets) // 20, 2, 10)),
            # Random cuts on few columns keep a tree from learning one run by heart.
            "extra_trees": True,
            "feature_fraction": 0.4,
            "lambda_l2": 0.1,
            "min_gain_to_split": 1e-3,
            "max_bin": 127,
            "seed": seed,
            "deterministic": True,
            "force_col_wise": True,
            "num_threads": 1,
            "verbosity": -1,
        }
        weights = class_weights(targets, classes)[targets]
        rows = lightgbm.Dataset(features.flat(), targets, weight=weights)
        return cls(lightgbm.train(settings, rows, _ROUNDS).model_to_string())

    @cached_property
    def _booster(self) -> "lightgbm.Booster":
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def logits(self, features: Features) -> np.ndarray:
        return np.asarray(self._booster.predict(features.flat(), raw_score=True, num_threads=1))
