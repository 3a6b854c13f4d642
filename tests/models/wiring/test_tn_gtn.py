import numpy as np
import pytest
import safetensors.torch
import torch

from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import FORMAT, TnGtn
from faultgraph_schema.errors import StoreVersionError
from tests import bench


def test_no_weights_can_overrule_the_limits_or_explain_a_leak_away(wiring, diagnosed):
    leaking = [bench.LOOSE[0], bench.SWAPPED[0], "P20-1"]
    graph = wiring.hetero_data(diagnosed(opened=bench.FOUR_FAULTS["opened"], leaking=leaking))
    failed = bench.both_ends([*bench.FOUR_FAULTS["opened"], *leaking])
    for seed in range(6):
        torch.manual_seed(seed)
        model = TnGtn()
        model.head[-1].bias.data[seed % 4] = 30
        diagnosis = diagnose(model, graph)
        labels = diagnosis.nodes.set_index("node")["label"]
        assert set(labels[labels != "Success"].index) == failed
        assert set(labels[list(bench.both_ends(leaking))]) <= {"Fault3", "Fault4"}
        assert sorted(n for finding in diagnosis.findings for n in finding.nodes) == sorted(failed)


def test_each_channel_s_meta_paths_share_one_whole():
    np.testing.assert_allclose(TnGtn.starter().meta_paths().groupby("channel")["weight"].sum(), 1)


def test_a_newer_model_is_refused():
    weights = safetensors.torch.load(TnGtn().to_bytes()) | {"format": torch.tensor(FORMAT + 1)}
    with pytest.raises(StoreVersionError):
        TnGtn.from_bytes(safetensors.torch.save(weights))
