"""Nonlinear oscillators with random coefficients, many of them chaotic. Many are integrated at once."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from .noise import LENGTH, Signal, chance

Field = Callable[[Signal, Signal, Signal, Signal], tuple[Signal, Signal, Signal, Signal]]
SETTLING_STEPS = 200
SUBSTEPS = 3
LEAST_DEVIATION = 0.01  # With less, it has come to rest.


def integrate(field: Field, state: Signal, interval: Signal) -> Signal:
    """By the classical Runge-Kutta method. The result is by step, coordinate and system."""
    step = interval / SUBSTEPS
    path = np.empty((SETTLING_STEPS + LENGTH, *state.shape))
    with np.errstate(all="ignore"):
        for row in path:
            for _ in range(SUBSTEPS):
                a = np.array(field(*state))
                b = np.array(field(*(state + step / 2 * a)))
                c = np.array(field(*(state + step / 2 * b)))
                state = state + step / 6 * (a + 2 * b + 2 * c + field(*(state + step * c)))
            row[:] = state
    return path[SETTLING_STEPS:]


def flows(random: Generator, count: int) -> Iterator[Signal]:
    """Up to so many of each of four families: convection, spirals, driven springs and coupled pendulums."""

    def draw(low: float, high: float) -> Signal:
        return random.uniform(low, high, count)

    prandtl, rayleigh, aspect = draw(2, 12), draw(14, 60), draw(0.3, 3)
    growth, threshold = draw(0.1, 0.3), draw(3, 10)
    damping, drive, pace, stiffness = draw(0.05, 0.5), draw(0.2, 1.5), draw(0.5, 1.6), draw(-1, 1)
    gravity, coupling = draw(0.2, 2), draw(0.1, 0.9)

    def convection(x: Signal, y: Signal, z: Signal, w: Signal) -> tuple[Signal, Signal, Signal, Signal]:
        return prandtl * (y - x), x * (rayleigh - z) - y, x * y - aspect * z, -w

    def spiral(x: Signal, y: Signal, z: Signal, w: Signal) -> tuple[Signal, Signal, Signal, Signal]:
        return -y - z, x + growth * y, growth + z * (x - threshold), -w

    def spring(x: Signal, y: Signal, z: Signal, w: Signal) -> tuple[Signal, Signal, Signal, Signal]:
        return y, drive * z - damping * y - stiffness * x - x**3, pace * w, -pace * z

    def pendulums(x: Signal, y: Signal, z: Signal, w: Signal) -> tuple[Signal, Signal, Signal, Signal]:
        torque = coupling * np.sin(x - z)
        return y, -np.sin(x) - torque, w, torque - gravity * np.sin(z)

    # Each with its longest interval between samples, and how many of its coordinates a sensor may see.
    families: list[tuple[Field, float, int]] = [
        (convection, 0.11, 3),
        (spiral, 0.7, 3),
        (spring, 0.6, 2),
        (pendulums, 0.6, 2),
    ]
    for field, longest, seen in families:
        start = 0.8 * random.standard_normal((4, count))
        start[2] = abs(start[2])
        for path in integrate(field, start, longest * np.exp(draw(-2.2, 0))).T:
            signal = path[random.integers(seen)]
            if not (np.isfinite(signal).all() and signal[-SETTLING_STEPS:].std() > LEAST_DEVIATION):
                continue
            if field is pendulums and np.ptp(signal) > 3 * np.pi:  # It goes over the top.
                signal = np.sin(signal)
            yield signal**2 if field is convection and chance(random, 0.4) else signal
