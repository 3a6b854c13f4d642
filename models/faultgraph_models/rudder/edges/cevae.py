"""The conditional enhanced variational autoencoder, which reduces one subsystem to a state."""

import numpy as np
import torch
from torch import Tensor, nn

from faultgraph_models.rudder.edges.linking import Encoder
from faultgraph_models.rudder.network.weights import (
    seeded,
    tensor,
    weights_of,
)

LATENT = 4
KL_WEIGHT = 0.2
_HIDDEN = 32
_STEPS, _BATCH, _LEARNING_RATE = 250, 128, 0.01


class Cevae(nn.Module):
    """A VAE on x ⊙ g(c), where each level of the one-hot condition c has its own gate g."""

    def __init__(self, parameters: int, levels: int) -> None:
        super().__init__()
        self.gates = nn.Parameter(torch.zeros(levels, parameters))
        self.encoder = nn.Sequential(
            nn.Linear(parameters, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, 2 * LATENT)
        )
        self.decoder = nn.Sequential(
            nn.Linear(LATENT + levels, _HIDDEN), nn.SiLU(), nn.Linear(_HIDDEN, parameters)
        )

    def encode(self, x: Tensor, condition: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the log variance of q(z | x ⊙ g(c)), each [moments, LATENT]."""
        return self.encoder(x * (1 + condition @ self.gates)).chunk(2, dim=1)

    def loss(self, x: Tensor, condition: Tensor, noise: Tensor, kl_weight: float) -> Tensor:
        """Equation 3: ‖x − x̂‖² + λ · KL(q(z | x) ‖ N(0, I)), with z = μ + σ · noise.

        The target is x itself: were it the gated x, closing the gates would cost nothing.
        """
        mean, log_variance = self.encode(x, condition)
        latent = mean + noise * torch.exp(log_variance / 2)
        rebuilt = self.decoder(torch.cat([latent, condition], dim=1))
        divergence = (mean**2 + log_variance.exp() - 1 - log_variance).sum(dim=1) / 2
        return (((rebuilt - x) ** 2).sum(dim=1) + kl_weight * divergence).mean()


def fit_encoder(
    x: np.ndarray, condition: np.ndarray, seed: int, *, variational: bool = True
) -> Encoder:
    """Without `variational` it is a plain autoencoder, for the paper's comparison."""
    inputs, conditions = tensor(x), tensor(condition)
    with seeded(seed):
        network = Cevae(x.shape[1], condition.shape[1])
        optimiser = torch.optim.Adam(network.parameters(), _LEARNING_RATE, fused=True)
        for rows in torch.randint(len(x), (_STEPS, _BATCH)):
            noise = torch.randn(_BATCH, LATENT) * variational
            optimiser.zero_grad()
            loss = network.loss(inputs[rows], conditions[rows], noise, KL_WEIGHT * variational)
            loss.backward()
            optimiser.step()
    return Encoder(weights_of(network))
