"""Signals that follow the sun and the weather."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from .noise import STEPS, TURN, Signal, chance, for_each, lagged, log_uniform, standardised, wander, white
from .shapes import day_steps, harmonics, traced


def sunlight(random: Generator) -> Signal:
    period = day_steps(random)
    time = STEPS / period + random.random()
    height = (
        random.uniform(-0.4, 0.35) + 0.03 * wander(random, 30 * period, smooth=True) - np.cos(TURN * time)
    )
    sun = np.maximum(height, 0) ** random.uniform(0.7, 1.6)
    if chance(random, 0.4):  # It faces east or west.
        sun *= np.exp(random.uniform(-0.9, 0.9) * np.sin(TURN * time))
    sky = random.uniform(-0.5, 3.5) + random.uniform(0.5, 2) * for_each(random, time)
    sky += random.uniform(0.5, 2) * wander(random, period * log_uniform(random, 0.05, 1))
    sky += random.uniform(0, 1.5) * wander(random, period * log_uniform(random, 0.004, 0.03))
    if chance(random, 0.4):  # Clouds have sharp edges.
        sky = 3 * (sky - 1.5 * random.random() * white(random))
    if chance(random, 0.4):  # Clouds build in the afternoon.
        sky += random.uniform(0, 1.5) * np.sin(TURN * time)
    signal: Signal = sun * ((dull := random.uniform(0.05, 0.35)) + (1 - dull) * expit(sky))
    return np.minimum(signal, signal.max() * random.uniform(0.7, 1)) if chance(random, 0.2) else signal


def temperature(random: Generator) -> Signal:
    period = day_steps(random)
    time = STEPS / period + random.random()

    def over_days(low: float, high: float, smooth: bool = False) -> Signal:
        return wander(random, period * log_uniform(random, low, high), smooth)

    heat = np.maximum(np.cos(TURN * time) + random.uniform(-0.2, 0.8), 0)
    if chance(random, 0.7):
        heat *= expit(random.uniform(0, 2) + log_uniform(random, 0.3, 1.8) * over_days(0.2, 2))
    signal = standardised(lagged(heat, period * log_uniform(random, 0.02, 0.4)))
    if chance(random, 0.5):
        signal += log_uniform(random, 0.05, 0.4) * traced(harmonics(random), time)
    fronts = over_days(0.4, 4, smooth=True) + random.uniform(0, 2) * over_days(10, 60, smooth=True)
    gusts = over_days(0.04, 0.5) * np.exp(0.4 * over_days(1, 1))
    return signal + log_uniform(random, 0.25, 2.5) * fronts + log_uniform(random, 0.05, 0.7) * gusts


def showers(random: Generator) -> Signal:
    """Rain, or the river that it feeds."""
    steps = log_uniform(random, 1, 80)
    rain = np.maximum(wander(random, steps) - random.uniform(0, 2), 0) * np.exp(
        random.random() * white(random)
    )
    if chance(random, 0.5):
        return rain
    return lagged(lagged(rain, steps * log_uniform(random, 0.3, 6)), steps * log_uniform(random, 0.05, 1))
