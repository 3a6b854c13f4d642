"""An electric rudder on its test rig: motor, gear, control surface and load simulator.

Everything is referred to the output shaft, in SI units. Many rudders are integrated at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

STEP_SECONDS = 0.001
_DEGREE = np.pi / 180
# Friction reaches its full size at about this speed, in rad/s.
_CREEP = 0.08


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
