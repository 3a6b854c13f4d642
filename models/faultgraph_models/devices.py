"""Where training runs."""

import torch

from faultgraph_schema.errors import FaultgraphError, Remedy


def choose_device(name: str = "auto") -> torch.device:
    """`auto` is a CUDA GPU where there is one, and otherwise the CPU."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise FaultgraphError(
            f"The device '{name}' can't be used here.",
            Remedy("Choose auto, cpu, cuda or cuda:N", "device"),
        ) from error
    return device
