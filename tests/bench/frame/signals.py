"""Seeded signals like a plant's: cycles, drifts, bursts, switching and chaos, all with noise."""

from collections.abc import Callable

import numpy as np
import numpy.typing as npt

Signal = npt.NDArray[np.float64]
Random = np.random.Generator

FIRST_TIME_NS = 1_700_000_000 * 10**9
STEP_NS = 10**9


def _filtered(inputs: Signal, pole: complex) -> Signal:
    return np.convolve(inputs, (pole ** np.arange(int(8 / (1 - abs(pole))))).real)[: len(inputs)]


def _wander(random: Random, steps: int, pole: complex) -> Signal:
    """Noise of unit variance through one pole or a pair."""
    noise = _filtered(random.normal(size=steps), pole)
    return np.asarray(noise / noise.std())


def _noisy(random: Random, values: npt.ArrayLike, deviation: float) -> Signal:
    return np.asarray(random.normal(np.asarray(values), deviation))


def _wave(steps: int, period: float, phase: float = 0) -> Signal:
    return np.asarray(np.sin(2 * np.pi * (np.arange(steps) / period + phase)))


def temperature(random: Random, steps: int) -> Signal:
    day = random.choice([96, 144, 288])
    cycle = 4 * _wave(steps, day, random.random()) + _wave(steps, day / 2, random.random())
    return _noisy(random, 18 + cycle + 2 * _wander(random, steps, 0.995), 0.1)


def power(random: Random, steps: int) -> Signal:
    day = random.choice([24, 48, 96])
    working = np.where(np.arange(steps) // day % 7 < 5, 1, 0.45)
    shape = 1.4 + _wave(steps, day, -0.25) + 0.45 * _wave(steps, day / 2, random.random())
    return np.asarray((120 + 60 * working * shape) * (1 + 0.03 * _wander(random, steps, 0.9)))


def vibration(random: Random, steps: int) -> Signal:
    period = random.uniform(12, 40)
    tones = _wave(steps, period) + 0.4 * _wave(steps, period / 2) + 0.25 * _wave(steps, period / 3.57)
    return _noisy(random, tones * (1 + 0.15 * _wander(random, steps, 0.99)), 0.1)


def tank(random: Random, steps: int) -> Signal:
    phase = np.cumsum(1 + 0.15 * _wander(random, steps, 0.99)) / random.uniform(120, 300) % 1
    return _noisy(random, 30 + 60 * np.minimum(phase / 0.8, (1 - phase) / 0.2), 0.5)


def swell(random: Random, steps: int) -> Signal:
    return _noisy(random, _wander(random, steps, 0.985 * np.exp(1j * random.uniform(0.15, 0.5))), 0.05)


def traffic(random: Random, steps: int) -> Signal:
    rate = 40 * np.exp(0.7 * _wave(steps, 288, random.random()) + 0.2 * _wander(random, steps, 0.97))
    bursts = _filtered(random.exponential(30, steps) * (random.random(steps) < 0.004), 0.8)
    return np.asarray(random.poisson(rate + bursts), np.float64)


def pressure(random: Random, steps: int) -> Signal:
    return _noisy(random, 1013 + 6 * _wander(random, steps, 0.998), 0.1)


def reactor(random: Random, steps: int) -> Signal:
    """Mackey and Glass's delayed feedback, which is chaotic, read with 1% of noise."""
    delay = int(random.integers(17, 24))
    levels = random.uniform(0.5, 1.3, delay + 1).tolist()
    for _ in range(2 * steps + 500):
        past = levels[-1 - delay]
        levels.append(0.9 * levels[-1] + 0.2 * past / (1 + past**10))
    return _noisy(random, np.array(levels[-2 * steps :: 2]), 0.0025)


KINDS: list[Callable[[Random, int], Signal]] = [
    temperature,
    power,
    vibration,
    tank,
    swell,
    traffic,
    pressure,
    reactor,
]


def make_signal(index: int, steps: int) -> Signal:
    """The kinds take turns, and each index has its own periods and noise."""
    return KINDS[index % len(KINDS)](np.random.default_rng(index), steps)
