"""The meta-path S-target-S from its two bands of edges, in time linear in the moments."""

import numpy as np


def _words(band: np.ndarray, width: int) -> np.ndarray:
    """Each row of a band as the bits of one word, with lag 0 the lowest."""
    padded = np.zeros((len(band), width), bool)
    padded[:, : band.shape[1]] = band
    return np.packbits(padded, bitorder="little").view(f"<u{width // 8}")


def meta_path(to_target: np.ndarray, from_target: np.ndarray) -> np.ndarray:
    """PyG's `edge_index` [2, edges]: from moment j to moment i, for each Sᵢ → target → Sⱼ.

    Both hops look back, and j lies in i's window. A moment's link to itself is left to the
    attention layer, which gives every moment one. Edges are ordered by i and then by j.
    """
    count, window = to_target.shape
    # The narrowest word that holds a window: all the work below grows with its width.
    power = max(3, (window - 1).bit_length())
    width = 2**power
    first, second = _words(to_target, width), _words(from_target, width)
    reached = np.zeros_like(first)
    for lag in range(min(window, count)):
        reached[lag:] |= (first[lag:] >> lag & 1) * (second[: count - lag] << lag)
    reached &= 2**window - 2
    bits = np.unpackbits(reached.byteswap().view(np.uint8)).view(bool)
    found = np.flatnonzero(bits)
    later = found >> power
    return np.stack([later - (~found & width - 1), later])
