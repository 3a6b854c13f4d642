"""The optimiser's loop."""

import copy
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch.nn.functional import cross_entropy

from faultgraph_models.wiring.learning.examples import Examples
from faultgraph_models.wiring.learning.networks import Classifier
from faultgraph_schema.wiring.classes import FAULTS, REAL_FAULTS

Model = TypeVar("Model", bound=Classifier)

_BATCH = 256
# Passing a real fault off as a pseudo-fault is the costlier mistake.
_REAL_FAULT_WEIGHT = 1.5


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    # How many labels' worth of pull holds the weights near where they started.
    anchor: float


FROM_SCRATCH = Schedule(steps=30_000, learning_rate=6e-3, anchor=1.0)
FINE_TUNING = Schedule(steps=400, learning_rate=3e-3, anchor=15.0)
BASELINE = Schedule(steps=400, learning_rate=2e-2, anchor=0.0)


def fit(
    start: Model, examples: Examples, schedule: Schedule, seed: int, device: torch.device
) -> Model:
    """A copy of `start`, trained on labelled examples."""
    model, examples = copy.deepcopy(start).to(device), examples.to(device)
    parameters = dict(model.named_parameters())
    # A softmax moves little for a step that suits the other weights.
    selection = [parameters.pop(name) for name in list(parameters) if name.endswith("selection")]
    held = list(parameters.values())
    anchors = [weight.detach().clone() for weight in held]
    rates = [schedule.learning_rate, 5 * schedule.learning_rate]
    optimiser = torch.optim.Adam([{"params": held}, {"params": selection}], fused=True)
    annealing = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, schedule.steps, pct_start=0.1)
    costs = [_REAL_FAULT_WEIGHT if fault in REAL_FAULTS else 1.0 for fault in FAULTS]
    weights = torch.tensor(costs, device=device)
    draws = torch.Generator().manual_seed(seed)

    for _ in range(schedule.steps):
        batch = examples[torch.randint(len(examples), (_BATCH,), generator=draws).to(device)]
        optimiser.zero_grad()
        cross_entropy(model(batch), batch.y, weights).backward()
        with torch.no_grad():
            for weight, anchor in zip(held, anchors, strict=True):
                assert weight.grad is not None
                weight.grad.add_(weight - anchor, alpha=2 * schedule.anchor / len(examples))
        optimiser.step()
        annealing.step()
    return model.cpu()
