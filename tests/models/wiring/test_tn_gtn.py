import numpy as np
import pytest
import safetensors.numpy
from scipy.special import softmax

from benchmarks.wiring_graphs import graph_of
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.learning.networks import TnGtnNetwork
from faultgraph_models.wiring.learning.tensors import examples_of, hetero_data
from faultgraph_models.wiring.tn_gtn import FORMAT, TnGtn
from faultgraph_schema.errors import StoreVersionError


@pytest.fixture(scope="module")
def arrays():
    rng = np.random.default_rng(0)
    topology = simulate_aircraft(AircraftLayout(nodes=600, routed=True), rng)
    return graph_of(topology, simulate_run(topology, RunConditions().scaled(2), rng).readings)


def test_numpy_on_arrays_gives_what_torch_gives_on_tensors(arrays):
    model = TnGtn.starter().with_temperature(1)
    logits = TnGtnNetwork.of(model).logits(examples_of(hetero_data(arrays), arrays.failed))
    assert len(logits) > 100
    np.testing.assert_allclose(model.probabilities(arrays), softmax(logits, 1), atol=1e-3)


def test_a_pyg_graph_is_diagnosed_as_its_arrays_are(arrays):
    model = TnGtn.starter()
    assert diagnose(model, hetero_data(arrays)).findings == diagnose(model, arrays).findings


def test_each_channel_s_meta_paths_share_one_whole():
    np.testing.assert_allclose(TnGtn.starter().meta_paths().groupby("channel")["weight"].sum(), 1)


def test_a_newer_model_is_refused():
    weights = safetensors.numpy.load(TnGtn.starter().to_bytes()) | {"format": np.array(FORMAT + 1)}
    with pytest.raises(StoreVersionError):
        TnGtn.from_bytes(safetensors.numpy.save(weights))
