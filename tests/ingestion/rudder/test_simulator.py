from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from faultgraph_ingestion.rudder.dynamics import PARAMETERS, Plant, measure
from faultgraph_ingestion.rudder.simulator import FAULTS, LABELS, simulate


@pytest.fixture(scope="module")
def measured():
    """A rudder as designed, and one with each fault, measured without noise."""
    fields = {name: np.full(len(LABELS), value) for name, value in asdict(Plant()).items()}
    for row, fault in enumerate(FAULTS.values(), 1):
        fields[fault.field][row] += fault.change
    return pd.DataFrame(measure(Plant(**fields), np.full(len(LABELS), 20.0)), LABELS)


def test_the_healthy_rudder_agrees_with_statics(measured):
    plant, healthy = Plant(), measured.loc["NOR"]
    assert healthy["torque_loading_nm"] == pytest.approx(20, rel=0.01)
    assert healthy["travel_outward_deg"] == pytest.approx(25, abs=0.01)
    stall_force = plant.torque_constant * plant.current_limit / 0.1
    assert healthy["drive_force_outward_n"] == pytest.approx(stall_force, rel=0.1)
    assert healthy["rise_time_positive_ms"] == pytest.approx(healthy["rise_time_negative_ms"])


@pytest.mark.parametrize(
    ("fault", "parameter", "sign"),
    [
        ("F1", "drive_force_outward_n", -1),
        ("F2", "drive_force_inward_n", -1),
        ("F3", "dead_zone_outward_deg", 1),
        ("F4", "dead_zone_inward_deg", 1),
        ("F5", "rotation_angle_deg", -1),
        ("F6", "steady_error_positive_deg", 1),
        ("F7", "drive_force_outward_n", -1),
        ("F8", "steady_error_positive_deg", 1),
        ("F9", "travel_outward_deg", -1),
    ],
)
def test_each_fault_moves_what_physics_says(measured, fault, parameter, sign):
    error = {name: e for group in PARAMETERS.values() for name, e in group.items()}[parameter]
    assert sign * (measured.at[fault, parameter] - measured.at["NOR", parameter]) > error


def test_a_campaign_is_repeatable_and_has_every_state():
    table = simulate(20, 5, seed=1)
    pd.testing.assert_frame_equal(table, simulate(20, 5, seed=1))
    assert set(table["fault"]) == set(LABELS)
    assert (table["unit"].nunique(), table["load_nm"].nunique()) == (2, 3)
    assert table.notna().all(axis=None)
