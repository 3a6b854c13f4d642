"""Fitted networks are kept as plain arrays, and trained repeatably."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

Network = TypeVar("Network", bound=nn.Module)
Weights = dict[str, np.ndarray]
CPU = torch.device("cpu")


def weights_of(network: nn.Module) -> Weights:
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def with_weights(network: Network, weights: Weights) -> Network:
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return network.eval()


def tensor(array: np.ndarray, device: torch.device = CPU) -> Tensor:
    return torch.tensor(array, dtype=torch.float32, device=device)


@contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from more, and sums then add up in one order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Leave the caller's random numbers as they were."""
    gpus = [device] if device.type == "cuda" else []
    with torch.random.fork_rng(devices=gpus), one_thread():
        torch.manual_seed(seed)
        yield
