import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence

from faultgraph_models.rudder.edges.cevae import KL_WEIGHT, LATENT, Cevae, fit_encoder
from faultgraph_models.rudder.edges.linking import Encoder
from faultgraph_models.rudder.network.weights import weights_of


def test_the_condition_gates_the_input_by_a_hadamard_product():
    network = Cevae(3, 2)
    network.gates.data = torch.tensor([[0.0, 0.0, 0.0], [1.0, -1.0, 0.5]])
    x, gate = torch.tensor([[1.0, 2.0, 4.0]]), torch.tensor([2.0, 0.0, 1.5])
    mean, _ = network.encode(x, torch.tensor([[0.0, 1.0]]))
    torch.testing.assert_close(mean, network.encoder(x * gate)[:, :LATENT])


def test_the_loss_is_equation_3():
    torch.manual_seed(0)
    network, x, noise = Cevae(5, 2), torch.randn(9, 5), torch.randn(9, LATENT)
    condition = torch.eye(2)[torch.arange(9) % 2]
    mean, log_variance = network.encode(x, condition)
    posterior = Normal(mean, (log_variance / 2).exp())
    rebuilt = network.decoder(torch.cat([mean + posterior.scale * noise, condition], 1))
    expected = (x - rebuilt).square().sum(1) + 0.2 * kl_divergence(posterior, Normal(0, 1)).sum(1)
    torch.testing.assert_close(network.loss(x, condition, noise, KL_WEIGHT), expected.mean())


def test_the_state_keeps_a_hidden_factor():
    random = np.random.default_rng(0)
    factor = random.normal(size=300)
    x, constant = factor[:, None] + random.normal(0, 0.1, (300, 8)), np.ones((300, 1))
    states = fit_encoder(x, constant, seed=0)(x, constant)
    fitted = states @ np.linalg.lstsq(states, factor)[0]
    assert np.corrcoef(fitted, factor)[0, 1] == pytest.approx(1, abs=0.02)


def test_a_stored_encoder_gives_the_networks_mean():
    network, x, condition = Cevae(3, 2), torch.randn(4, 3), torch.eye(2)[[0, 1, 1, 0]]
    torch.nn.init.normal_(network.gates)
    states = Encoder(weights_of(network))(x.numpy(), condition.numpy())
    np.testing.assert_allclose(states, network.encode(x, condition)[0].detach(), atol=1e-6)
