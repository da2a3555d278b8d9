"""The course of one cycle, as a table over its phase."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from .noise import TURN, Signal, chance, log_uniform

PHASES = np.linspace(0, 1, 513)


def traced(shape: Signal, phase: Signal) -> Signal:
    return np.interp(phase % 1, PHASES, shape)


def bump(centre: float, width: float) -> Signal:
    return np.asarray(np.exp((np.cos(TURN * (PHASES - centre)) - 1) / (TURN * width) ** 2))


def any_bump(random: Generator, narrowest: float, widest: float) -> Signal:
    return bump(random.random(), log_uniform(random, narrowest, widest))


def plateau(start: float, length: float, rise: float, fall: float) -> Signal:
    margin = (1 - length) / 2
    since = (PHASES - start + margin) % 1 - margin
    return np.asarray(expit(since / rise) * expit((length - since) / fall))


def harmonics(random: Generator, count: int = 8, decay: float = 1.2) -> Signal:
    orders = np.arange(1, count + 1)
    waves = np.cos(TURN * (np.outer(PHASES, orders) + random.random(count)))
    return np.asarray(waves @ (random.standard_normal(count) / orders**decay))


def any_shape(random: Generator) -> Signal:
    """From 0 to 1: a wave, pulses, a square or a saw."""
    kind = random.random()
    if kind < 0.35:
        shape = random.uniform(0.3, 1.2) * np.cos(TURN * PHASES)
        shape += harmonics(random, int(random.integers(1, 11)), random.uniform(0.7, 2.8))
    elif kind < 0.65:
        shape = any_bump(random, 0.01, 0.15)
        for _ in range(random.integers(5)):
            shape += random.uniform(-0.6, 0.8) * any_bump(random, 0.012, 0.15)
    else:
        if kind < 0.8:
            edges = [log_uniform(random, 0.002, 0.05) for _ in range(2)]
            shape = plateau(random.random(), random.uniform(0.1, 0.85), *edges)
        else:
            peak = log_uniform(random, 0.02, 0.5)
            fall = ((1 - PHASES) / (1 - peak)) ** log_uniform(random, 0.6, 4)
            shape = np.where(peak > PHASES, PHASES / peak, fall)
        if chance(random, 0.5):
            shape += random.uniform(-0.5, 0.5) * any_bump(random, 0.02, 0.15)
    return np.asarray((shape - shape.min()) / np.ptp(shape))


def day_steps(random: Generator) -> float:
    """Mostly at an interval that people choose."""
    if chance(random, 0.08):
        return log_uniform(random, 10, 400)
    weights = {12: 2, 24: 24, 48: 20, 72: 3, 96: 17, 144: 9, 288: 10, 480: 2, 720: 2, 1440: 3}
    return float(random.choice(np.repeat(list(weights), list(weights.values()))))
