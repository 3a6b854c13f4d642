"""Simulated test campaigns of an electric rudder. The nine faults are ours, not the paper's."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd

from faultgraph_ingestion.rudder.dynamics import PARAMETERS, Plant, measure
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.rig import MAX_TRAINING_MOMENTS

HEALTHY = "NOR"
LOADS_NM = (10.0, 20.0, 30.0)


@dataclass(frozen=True)
class SeededFault:
    name: str
    action: str
    # What it adds to one field of the plant, at a severity of 1.
    field: str
    change: float


FAULTS = {
    "F1": SeededFault("Worn brushes", "Replace the motor's brushes.", "resistance", 0.6),
    "F2": SeededFault(
        "Weakened magnets", "Measure the back-EMF, and replace the motor.", "torque_constant", -0.7
    ),
    "F3": SeededFault(
        "Dry bearing", "Lubricate or replace the motor's bearing.", "motor_friction", 1.5
    ),
    "F4": SeededFault("Gear backlash", "Shim or replace the gear set.", "play", np.radians(0.15)),
    "F5": SeededFault(
        "Position sensor gain", "Calibrate the position sensor's gain.", "sensor_gain", 0.06
    ),
    "F6": SeededFault(
        "Position sensor offset", "Zero the position sensor.", "sensor_offset", np.radians(0.3)
    ),
    "F7": SeededFault(
        "Weak forward drive", "Test the forward half of the drive bridge.", "forward_drive", -0.2
    ),
    "F8": SeededFault(
        "Loose linkage", "Tighten the linkage, and check its joints.", "stiffness", -1200.0
    ),
    "F9": SeededFault(
        "Obstructed surface",
        "Clear the surface's outward travel, and check its stop.",
        "outward_stop",
        np.radians(-2.0),
    ),
}
LABELS = (HEALTHY, *FAULTS)

# One standard deviation from unit to unit, as a share of the design value.
_SPREAD = {
    "position_gain": 0.01,
    "resistance": 0.03,
    "torque_constant": 0.02,
    "motor_inertia": 0.02,
    "motor_friction": 0.1,
    "sensor_gain": 0.005,
    "play": 0.2,
    "stiffness": 0.04,
    "hinge_friction": 0.1,
    "outward_stop": 0.004,
    "inward_stop": 0.004,
}
# And from one moment to the next.
_JITTER = {"supply_volts": 0.005, "motor_friction": 0.05, "loader_gain": 0.005, "loader_lag": 0.02}
_SEVERITY = (0.6, 1.4)
# The share of faulty runs that begin healthy.
_LATE_ONSET = 0.2
_MOMENTS_AT_ONCE = 4000


def description_text() -> str:
    """The `rig.toml` of a simulated campaign."""
    subsystems = [f"{name} = {json.dumps(list(columns))}" for name, columns in PARAMETERS.items()]
    labels = [
        f'{label} = {{ name = "{it.name}", action = "{it.action}" }}'
        for label, it in FAULTS.items()
    ]
    return (
        f'label = "fault"\nhealthy = "{HEALTHY}"\nrun = "run"\nunit = "unit"\ntime = "time_s"\n'
        'conditions = ["load_nm"]\ntarget = "ER"\n\n[subsystems]\n'
        + "\n".join([*subsystems, "", "[labels]", f'{HEALTHY} = "Healthy"', *labels, ""])
    )


def simulate(
    runs: int = 200,
    moments: int = 100,
    seed: int = 0,
    series: str = "s",
    *,
    faults: bool = True,
    healthy_runs: int = 10,
) -> pd.DataFrame:
    """Each unit is a new rudder that makes ten runs, one in each state, or else `healthy_runs`.

    Campaigns that differ in their seed or their series share no unit.
    """
    if runs < 1 or moments < 1 or runs * moments > MAX_TRAINING_MOMENTS:
        raise FaultgraphError(f"Simulate from 1 to {MAX_TRAINING_MOMENTS:,} moments in all.")
    random = np.random.default_rng([seed, *series.encode()])
    run, position = np.divmod(np.arange(runs * moments), moments)
    unit, state = np.divmod(run, len(LABELS) if faults else healthy_runs)
    late = random.random(runs) < _LATE_ONSET
    onset = np.where(late, random.uniform(0.2, 0.5, runs) * moments, 0)
    labels = np.array(LABELS)[np.where(position >= onset[run], state * faults, 0)]
    load = np.array(LOADS_NM)[(unit + state) % len(LOADS_NM)]

    plant = {name: np.full(len(run), value) for name, value in asdict(Plant()).items()}
    for name, spread in _SPREAD.items():
        plant[name] *= random.normal(1, spread, unit[-1] + 1).clip(0.3)[unit]
    plant["sensor_offset"] += random.normal(0, np.radians(0.02), unit[-1] + 1)[unit]
    severity = random.uniform(*_SEVERITY, runs)[run]
    for label, fault in FAULTS.items():
        plant[fault.field] += fault.change * severity * (labels == label)
    # The winding starts at the room's temperature and warms with the load; copper gains 0.39%/K.
    kelvin = random.normal(0, 4, runs)[run] + load / 2 * (1 - np.exp(-position / 40))
    plant["resistance"] *= 1 + 0.0039 * kelvin
    for name, jitter in _JITTER.items():
        plant[name] *= random.normal(1, jitter, len(run))

    campaign = {
        "run": [f"{series}{seed}-run{number + 1:03}" for number in run],
        "unit": [f"{series}{seed}-unit{number + 1:02}" for number in unit],
        "time_s": position * 5,
        "load_nm": load,
        "fault": labels,
    }
    return pd.DataFrame(campaign).join(_readings(plant, load, random))


def wearing(lives: Sequence[int], moments: int, seed: int = 0) -> pd.DataFrame:
    """Sound units that lose outward travel ever faster, a degree by the end of their lives."""
    runs = simulate(
        len(lives) * max(lives), moments, seed, "worn", faults=False, healthy_runs=max(lives)
    )
    unit, age = np.divmod(np.arange(len(runs)) // moments, max(lives))
    left = np.array(lives)[unit] - age - 1
    runs["travel_outward_deg"] -= np.exp(-0.45 * left).round(4)
    return runs[left >= 0]


def _readings(
    plant: dict[str, np.ndarray], load: np.ndarray, random: np.random.Generator
) -> pd.DataFrame:
    parts = []
    for start in range(0, len(load), _MOMENTS_AT_ONCE):
        part = slice(start, start + _MOMENTS_AT_ONCE)
        rudders = Plant(**{name: values[part].astype("f4") for name, values in plant.items()})
        parts.append(pd.DataFrame(measure(rudders, load[part].astype("f4")), dtype=float))
    exact = pd.concat(parts, ignore_index=True)
    errors = pd.Series({n: e for group in PARAMETERS.values() for n, e in group.items()})
    return (exact[errors.index] + random.normal(0, errors, exact.shape)).round(4)
