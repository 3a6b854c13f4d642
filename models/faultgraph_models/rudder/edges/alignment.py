"""Bring one subsystem's states into the target's frame, so that distances mean something."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Alignment:
    """y ≈ scale · R · x + translation, in the least-squares sense."""

    rotation: np.ndarray
    scale: float
    translation: np.ndarray

    @classmethod
    def fit(cls, moving: np.ndarray, fixed: np.ndarray) -> "Alignment":
        """Equations 4 to 6, on states [moments, dimensions] of the same moments."""
        moving_centre, fixed_centre = moving.mean(axis=0), fixed.mean(axis=0)
        centred = moving - moving_centre
        left, singular, right = np.linalg.svd(centred.T @ (fixed - fixed_centre))
        # V·Uᵀ can be a reflection; turning its weakest axis over makes it a rotation.
        signs = np.ones(len(singular))
        signs[-1] = np.sign(np.linalg.det(right.T @ left.T))
        rotation = right.T * signs @ left.T
        scale = float(singular @ signs / max(np.sum(centred**2), 1e-12))
        return cls(rotation, scale, fixed_centre - scale * rotation @ moving_centre)

    def __call__(self, moving: np.ndarray) -> np.ndarray:
        return self.scale * moving @ self.rotation.T + self.translation
