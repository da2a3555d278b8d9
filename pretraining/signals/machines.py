"""Signals of plants and computers, and those with no pattern at all."""

import numpy as np
from numpy.random import Generator

from .noise import (
    LENGTH,
    STEPS,
    TURN,
    Signal,
    arrivals,
    chance,
    drift,
    filtered,
    lagged,
    levels,
    log_uniform,
    standardised,
    wander,
    white,
)
from .shapes import any_shape, day_steps, traced


def walk(random: Generator) -> Signal:
    kind = random.random()
    if kind < 0.35:
        signal = drift(random, log_uniform(random, 5, 400))
    elif kind < 0.7:
        signal = wander(random, log_uniform(random, 0.3, 2000))
        signal += log_uniform(random, 0.01, 1) * wander(random, log_uniform(random, 0.3, 30))
    else:
        pace = log_uniform(random, 0.05, 3) * wander(random, log_uniform(random, 1, 400))
        pace += random.random() * white(random)
        pace *= np.exp(random.random() * wander(random, log_uniform(random, 10, 300)))
        signal = lagged(pace.cumsum(), log_uniform(random, 0.2, 5))
    signal = standardised(signal)
    if chance(random, 0.3):
        signal += log_uniform(random, 0.1, 1.5) * traced(any_shape(random), STEPS / day_steps(random))
    if chance(random, 0.15):
        signal = np.logaddexp(0, random.uniform(1, 3) * signal)
    if chance(random, 0.15):
        signal += random.standard_normal() / log_uniform(random, 10, 600) * STEPS
    return signal


def tank(random: Generator) -> Signal:
    """It fills at a wandering rate, and is emptied at once."""
    period = log_uniform(random, 12, 500)
    inflow = np.exp(log_uniform(random, 0.02, 1) * wander(random, period * log_uniform(random, 0.01, 2)))
    total: Signal = inflow.cumsum() / period + random.random()
    if chance(random, 0.5):
        return total % 1
    emptied = np.diff(np.floor(total + 0.25 * wander(random, 2 * period, smooth=True)), prepend=0) > 0
    return total - np.maximum.accumulate(np.where(emptied, total, 0))


def plant(random: Generator) -> Signal:
    """A process that is switched on and off, or given new set-points."""
    period = log_uniform(random, 12, 500)
    if chance(random, 0.6):
        duty = random.uniform(0.1, 0.9)
        spells = np.resize([duty, 1 - duty], LENGTH) * np.exp(log_uniform(random, 0.01, 0.9) * white(random))
        signal: Signal = np.asarray(
            np.searchsorted(spells.cumsum(), STEPS / period + random.random()) % 2, float
        )
    else:
        signal = levels(random, period) ** random.choice([1, 3])
    for probability, slowest in [(0.8, 1.5), (0.5, 0.1)]:
        if chance(random, probability):
            signal = lagged(signal, period * log_uniform(random, 0.005, slowest))
    if chance(random, 0.15):  # It rings.
        kept = random.uniform(0.8, 0.98)
        signal = filtered([1], [1, -2 * kept * np.cos(TURN / log_uniform(random, 6, 50)), kept**2], signal)
    return standardised(signal) + log_uniform(random, 0.005, 0.7) * drift(random, period)


def scheduled_job(random: Generator, period: int) -> Signal:
    running = (STEPS + random.integers(period)) % period < 1 + period * log_uniform(random, 0.005, 0.3)
    sizes = log_uniform(random, 0.5, 12) * np.exp(log_uniform(random, 0.02, 0.6) * white(random))
    sizes[wander(random, period * log_uniform(random, 0.2, 10)) > random.uniform(0.3, 3)] *= random.random()
    return lagged(running * sizes, log_uniform(random, 0.1, 2))


def server(random: Generator) -> Signal:
    signal = log_uniform(random, 0.05, 1.5) * drift(random, log_uniform(random, 5, 300))
    signal += log_uniform(random, 0.1, 1) * white(random)
    signal *= np.exp(random.random() * wander(random, log_uniform(random, 30, 1000)))
    tick = int(random.choice([2, 3, 4, 5, 6, 10, 12, 15, 20, 24, 30, 48, 60]))
    for _ in range(random.integers(4)):
        signal += scheduled_job(random, tick * int(random.choice([1, 1, 2, 4, 6, 12, 24])))
    if chance(random, 0.5):
        pattern = np.resize(random.standard_normal(tick), LENGTH)
        signal += log_uniform(random, 0.2, 2) * pattern * np.exp(0.3 * wander(random, 300))
    if chance(random, 0.6):
        decay = log_uniform(random, 0.2, 20)
        bursts = arrivals(random, log_uniform(random, 12, 500)) * random.exponential(1, LENGTH)
        signal += log_uniform(random, 1, 12) * (1 + decay) * lagged(bursts, decay)
    if chance(random, 0.3):
        signal += log_uniform(random, 0.5, 6) * levels(random, log_uniform(random, 60, 1500))
    return signal
