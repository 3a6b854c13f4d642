"""A simulated rudder's motion, and the parameters of the paper's Table A1 as measured from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

STEP_SECONDS = 0.001
_DEGREE = np.pi / 180
# Friction reaches its full size at about this speed, in rad/s.
_CREEP = 0.08

_STEP_DEGREES, _FULL_DEGREES = 3.0, 20.0
_LEVER_METRES = 0.1
_MILLISECONDS = STEP_SECONDS * 1000

# Each subsystem's parameters, and the rig's error in measuring each, as a standard deviation.
PARAMETERS = {
    "PTSS": {
        "torque_loading_nm": 0.1,
        "loading_lag_ms": 0.1,
        "loading_frequency_hz": 0.3,
        "loading_transition_ms": 0.3,
        "drive_force_outward_n": 6.0,
        "drive_force_inward_n": 6.0,
        "torque_hysteresis_nm": 0.1,
        "no_load_bandwidth_hz": 0.25,
    },
    "ER": {
        "load_bandwidth_hz": 0.25,
        "overshoot_forward_pct": 0.5,
        "overshoot_reverse_pct": 0.5,
        "steady_error_positive_deg": 0.015,
        "steady_error_negative_deg": 0.015,
        "no_load_response_ms": 0.25,
        "rise_time_positive_ms": 0.3,
        "rise_time_negative_ms": 0.3,
    },
    "CS": {
        "rotation_angle_deg": 0.08,
        "travel_outward_deg": 0.05,
        "travel_inward_deg": 0.05,
        "dead_zone_outward_deg": 0.012,
        "dead_zone_inward_deg": 0.012,
    },
}


@dataclass(frozen=True)
class Plant:
    """Each field is a number, or an array with one value for each rudder."""

    # Drive and motor.
    position_gain: Any = 375.0
    supply_volts: Any = 28.0
    forward_drive: Any = 1.0
    current_limit: Any = 18.0
    resistance: Any = 1.5
    torque_constant: Any = 4.0
    motor_inertia: Any = 0.08
    motor_friction: Any = 1.0
    sensor_gain: Any = 1.0
    sensor_offset: Any = 0.0
    # Gear and linkage. The play is half of the backlash.
    play: Any = 0.04 * _DEGREE
    stiffness: Any = 3000.0
    link_damping: Any = 1.5
    # Control surface.
    surface_inertia: Any = 0.02
    hinge_friction: Any = 0.3
    outward_stop: Any = 25 * _DEGREE
    inward_stop: Any = 25 * _DEGREE
    # Load simulator: a torque servo that the rudder's own motion disturbs.
    loader_gain: Any = 1.0
    loader_lag: Any = 0.008
    surplus_torque: Any = 0.4


def respond(
    plant: Plant, commands: np.ndarray, *, gradient: Any = 0.0, torque: Any = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The surface's angle and the load's torque, each [steps, rudders], from rest.

    The load simulator is asked for `torque` plus a hinge moment of `gradient` for each radian.
    """
    angles, torques = zip(*_states(plant, commands, gradient, torque), strict=True)
    return np.array(angles), np.array(torques)


def _states(
    plant: Plant, commands: np.ndarray, gradient: Any, torque: Any
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    p, dt = plant, STEP_SECONDS
    rest = np.zeros_like(np.atleast_1d(p.resistance))
    # The servo has settled where its sensor reads zero.
    motor = surface = rest - p.sensor_offset / p.sensor_gain
    motor_speed = surface_speed = load = rest
    for command in commands.tolist():
        error = command - (p.sensor_gain * motor + p.sensor_offset)
        volts = np.clip(p.position_gain * error, -p.supply_volts, p.supply_volts)
        volts = np.where(volts > 0, volts * p.forward_drive, volts)
        current = (volts - p.torque_constant * motor_speed) / p.resistance
        drive = p.torque_constant * np.clip(current, -p.current_limit, p.current_limit)

        twist = motor - surface
        strain = twist - np.clip(twist, -p.play, p.play)
        link = p.stiffness * strain + p.link_damping * (motor_speed - surface_speed)
        asked = p.loader_gain * (torque + gradient * surface) + p.surplus_torque * surface_speed
        load = load + (asked - load) * (dt / p.loader_lag)

        on_motor = drive - link - p.motor_friction * np.tanh(motor_speed / _CREEP)
        on_surface = link - load - p.hinge_friction * np.tanh(surface_speed / _CREEP)
        motor_speed = motor_speed + on_motor * (dt / p.motor_inertia)
        surface_speed = surface_speed + on_surface * (dt / p.surface_inertia)
        motor = motor + motor_speed * dt
        free = surface + surface_speed * dt
        surface = np.clip(free, -p.inward_stop, p.outward_stop)
        surface_speed = np.where(surface == free, surface_speed, 0)
        yield surface, load


def measure(plant: Plant, load: np.ndarray) -> dict[str, np.ndarray]:
    """Put each rudder through the rig's tests. `load` is the hinge moment at 20°, in N·m."""
    gradient = load / np.float32(np.radians(_FULL_DEGREES))
    forward, reverse = (_side(plant, gradient, sign) for sign in (1, -1))
    unloaded = _normalised(respond(plant, _held(_STEP_DEGREES, 0.16))[0])
    loading = respond(plant, _held(0, 0.12), torque=load)[1]

    # A quarter of a swing to get going, and then a whole one at 2.5 Hz.
    swing = np.radians(_FULL_DEGREES) * np.sin(2 * np.pi * 2.5 * np.arange(0, 0.5, STEP_SECONDS))
    angle, torque = (trace[100:] for trace in respond(plant, swing, gradient=gradient))
    loop_area = np.trapezoid(torque - gradient * angle, angle, axis=0)
    return {
        "torque_loading_nm": loading[-1],
        "loading_lag_ms": _crossing(loading / load, 0.5) * _MILLISECONDS,
        "loading_frequency_hz": _bandwidth(loading / loading[-1]),
        "loading_transition_ms": _rise_time(loading / loading[-1]),
        "drive_force_outward_n": forward["force"],
        "drive_force_inward_n": reverse["force"],
        "torque_hysteresis_nm": np.abs(loop_area) / np.ptp(angle, axis=0),
        "no_load_bandwidth_hz": _bandwidth(unloaded),
        "load_bandwidth_hz": forward["bandwidth"],
        "overshoot_forward_pct": forward["overshoot"],
        "overshoot_reverse_pct": reverse["overshoot"],
        "steady_error_positive_deg": forward["error"],
        "steady_error_negative_deg": reverse["error"],
        "no_load_response_ms": _crossing(unloaded, 0.5) * _MILLISECONDS,
        "rise_time_positive_ms": forward["rise"],
        "rise_time_negative_ms": reverse["rise"],
        "rotation_angle_deg": np.degrees(np.ptp(angle, axis=0)),
        "travel_outward_deg": forward["travel"],
        "travel_inward_deg": reverse["travel"],
        "dead_zone_outward_deg": forward["dead_zone"],
        "dead_zone_inward_deg": reverse["dead_zone"],
    }


def _side(plant: Plant, gradient: np.ndarray, sign: int) -> dict[str, np.ndarray]:
    """The tests that are made once in each direction."""

    def degrees(commands: np.ndarray) -> np.ndarray:
        return sign * np.degrees(respond(plant, sign * commands, gradient=gradient)[0])

    step = degrees(_held(_STEP_DEGREES, 0.16))
    shape = _normalised(step)
    ramp_degrees = np.linspace(0, 1, 250)
    ramp = degrees(np.radians(ramp_degrees))
    # To stall the rudder, the load simulator acts as a stiff, well-damped spring.
    brake = replace(plant, loader_lag=0.002, surplus_torque=8.0)
    stalled = respond(brake, sign * _held(_FULL_DEGREES, 0.15), gradient=600.0)[1]
    return {
        "bandwidth": _bandwidth(shape),
        "overshoot": 100 * (shape.max(axis=0) - 1),
        "error": _STEP_DEGREES - step[-1],
        "rise": _rise_time(shape),
        "dead_zone": _crossing(ramp - ramp[0], 0.03) * ramp_degrees[1],
        "travel": degrees(_held(30, 0.25))[-1],
        "force": sign * stalled[-20:].mean(axis=0) / _LEVER_METRES,
    }


def _held(degrees: float, seconds: float) -> np.ndarray:
    return np.full(round(seconds / STEP_SECONDS), np.radians(degrees))


def _normalised(step: np.ndarray) -> np.ndarray:
    return (step - step[0]) / (step[-1] - step[0])


def _crossing(trace: np.ndarray, level: Any) -> np.ndarray:
    """The sample, with its fraction, at which each column first reaches the level."""
    reached = trace >= level
    after = np.where(reached.any(axis=0), reached.argmax(axis=0), len(trace) - 1).clip(1)
    columns = np.arange(trace.shape[1])
    low, high = trace[after - 1, columns], trace[after, columns]
    return after - 1 + np.clip((level - low) / np.maximum(high - low, 1e-9), 0, 1)


def _rise_time(shape: np.ndarray) -> np.ndarray:
    return (_crossing(shape, 0.9) - _crossing(shape, 0.1)) * _MILLISECONDS


def _bandwidth(shape: np.ndarray) -> np.ndarray:
    """Where the spectrum of the step's derivative has fallen by 3 dB, in hertz."""
    hertz = np.arange(80)
    waves = np.exp(-2j * np.pi * np.outer(hertz, np.arange(len(shape)) * STEP_SECONDS))
    gain = np.abs(waves.astype(np.complex64) @ np.diff(shape, axis=0, prepend=0))
    return _crossing(-gain, -(0.5**0.5))
