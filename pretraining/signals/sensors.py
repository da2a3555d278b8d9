"""What the world and a sensor do to any signal."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from .noise import (
    LENGTH,
    STEPS,
    Signal,
    arrivals,
    chance,
    lagged,
    levels,
    log_uniform,
    standardised,
    wander,
    white,
)


def with_episodes(random: Generator, signal: Signal) -> Signal:
    """Spells in which it shifts, falls away or turns wild."""
    length = log_uniform(random, 3, 150)
    starts = arrivals(random, length * log_uniform(random, 4, 40))
    inside = np.sign(np.convolve(starts, np.ones(int(length)))[:LENGTH])
    size = levels(random, 4 * length)
    kinds = [
        log_uniform(random, 0.3, 2) * size,
        (signal.min() - signal) * expit(2 * size),
        log_uniform(random, 0.3, 2) * wander(random, length / 5),
    ]
    return signal + lagged(inside, length * log_uniform(random, 0.01, 0.5)) * kinds[random.integers(3)]


def disturbed(random: Generator, signal: Signal) -> Signal:
    signal = standardised(signal) * (-1 if chance(random, 0.15) else 1)
    if chance(random, 0.1):
        signal = standardised(np.exp(np.clip(random.uniform(0.15, 0.8) * signal, -5, 4)))
    if chance(random, 0.08):
        shifts = lagged(levels(random, log_uniform(random, 200, 3000)), log_uniform(random, 0.1, 20))
        signal += log_uniform(random, 0.2, 2.5) * shifts
    if chance(random, 0.2):
        signal = with_episodes(random, signal)
    if chance(random, 0.12):
        sizes = (levels if chance(random, 0.5) else wander)(random, log_uniform(random, 40, 1000))
        signal = (signal - random.choice([0, signal.min()])) * np.exp(log_uniform(random, 0.15, 0.6) * sizes)
    if chance(random, 0.06):
        signal += random.standard_normal() / log_uniform(random, 100, 1000) * STEPS
    return signal


def measured(random: Generator, signal: Signal) -> Signal:
    """Counted; or read with noise, spikes, saturation and few digits."""
    if chance(random, 0.04):
        return np.asarray(random.poisson(log_uniform(random, 0.1, 30) * (signal - signal.min())), float)
    if chance(random, 0.7):
        noise = log_uniform(random, 0.002, 0.35) * white(random)
        if chance(random, 0.2):
            noise *= np.exp(0.4 * wander(random, 100))
        signal = signal + noise * (signal > signal.min() if chance(random, 0.8) else 1)
    if chance(random, 0.08):
        spikes = arrivals(random, log_uniform(random, 50, 1000)) * random.exponential(2, LENGTH)
        signal = signal + random.choice([-1, 1]) * spikes
    if chance(random, 0.05):
        signal = random.choice([-1, 1]) * np.maximum(signal, np.quantile(signal, random.uniform(0.02, 0.5)))
    return np.round(signal / log_uniform(random, 0.01, 0.5)) if chance(random, 0.2) else signal
