"""Signals that repeat at a pace of their own."""

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from .noise import (
    LENGTH,
    STEPS,
    TURN,
    Signal,
    arrivals,
    chance,
    drift,
    filtered,
    for_each,
    lagged,
    log_uniform,
    resonance,
    standardised,
    wander,
)
from .shapes import any_shape, traced

LUNAR_HALF_DAY_HOURS = 12.42


def cycle(random: Generator) -> Signal:
    """An exact period, whose shape and size wander."""
    round_periods = [4, 6, 7, 10, 12, 15, 20, 24, 30, 52, 60, 120, 360]
    period = log_uniform(random, 3, 400) if chance(random, 0.7) else float(random.choice(round_periods))
    phase = STEPS / period + random.random()
    signal = traced(any_shape(random), phase)
    if chance(random, 0.3):
        share = random.random() * expit(2 * wander(random, period * log_uniform(random, 0.5, 10)))
        signal += share * (traced(any_shape(random), phase) - signal)
    if chance(random, 0.25):
        signal += random.random() * traced(any_shape(random), phase / log_uniform(random, 0.2, 8))
    signal -= random.choice([0, signal.mean()])
    signal *= np.exp(log_uniform(random, 0.01, 0.5) * drift(random, period))
    return standardised(signal) + log_uniform(random, 0.02, 1.5) * drift(random, period)


def beat_lengths(random: Generator, period: float) -> Signal:
    count = int(2 * LENGTH / period) + 4
    kept = random.uniform(0, 0.97)
    jitter = filtered([np.sqrt(1 - kept**2)], [1, -kept], random.standard_normal(count))
    jitter += random.random() * np.sin(TURN * np.arange(count) / random.uniform(2, 7))
    lengths = period * np.exp(np.clip(log_uniform(random, 0.005, 0.12) * jitter, -0.6, 0.6))
    if chance(random, 0.2):
        lengths[random.random(count) < log_uniform(random, 0.01, 0.1)] *= random.uniform(0.6, 2.5)
    return lengths


def rhythm(random: Generator) -> Signal:
    """Beats, strides and the strokes of a machine: one shape, of varying length."""
    period = log_uniform(random, 12, 260)
    lengths = beat_lengths(random, period)
    starts = np.append(0, lengths.cumsum()) - random.random() * lengths[0]
    beats = np.interp(STEPS, starts, np.arange(len(starts)))
    phase = beats
    if chance(random, 0.6):  # The first part of a beat keeps its pace, and the rest takes up the slack.
        since, whole = (STEPS - starts[beats.astype(int)]) / period, lengths[beats.astype(int)] / period
        rigid = random.uniform(0.3, 0.7) * np.minimum(whole, 1)
        phase = np.where(since < rigid, since, 1 - (whole - since) * (1 - rigid) / (whole - rigid))

    def from_rest() -> Signal:
        shape = any_shape(random)
        return traced(shape - shape[0], phase)

    sizes = random.random() * for_each(random, beats) + wander(random, period * log_uniform(random, 0.3, 10))
    signal = from_rest() * np.exp(log_uniform(random, 0.02, 0.25) * sizes)
    if chance(random, 0.5):
        signal += log_uniform(random, 0.02, 0.25) * for_each(random, beats) * from_rest()
    if chance(random, 0.25):  # It pauses.
        spells = arrivals(random, period * log_uniform(random, 2, 15)).cumsum() + random.integers(3)
        signal *= lagged(np.sign(spells % 3), period / 10)
    return standardised(signal) + log_uniform(random, 0.02, 0.8) * drift(random, period)


def tones(random: Generator) -> Signal:
    """Sines that beat against each other, as in tides and vibrations."""
    period = log_uniform(random, 4, 150)
    if chance(random, 0.4):
        period = LUNAR_HALF_DAY_HOURS * random.choice([1, 2, 4, 6, 10])
    signal = np.cos(TURN * (STEPS / period + random.random()))
    for _ in range(random.integers(7)):
        ratio = log_uniform(random, 0.1, 4)
        if chance(random, 0.75):
            ratio = random.choice([0.5, 1, 2, 3], p=[0.4, 0.4, 0.15, 0.05]) * random.uniform(0.92, 1.08)
        size = log_uniform(random, 0.05, 1.3) / max(ratio, 1) ** 2
        signal += size * np.cos(TURN * (STEPS * ratio / period + random.random()))
    return standardised(signal) + log_uniform(random, 0.01, 0.5) * drift(random, 2 * period)


def swell(random: Generator) -> Signal:
    """Resonances that noise drives."""
    period = log_uniform(random, 3, 150)
    signal = resonance(random, period, log_uniform(random, 0.1, 15))
    for _ in range(random.integers(3)):
        other = max(period * log_uniform(random, 0.25, 4), 2.5)
        signal += log_uniform(random, 0.15, 1) * resonance(random, other, log_uniform(random, 0.1, 15))
    if chance(random, 0.4):
        signal = lagged(signal, max(period / 10, 0.3))
    if chance(random, 0.25):
        signal *= np.exp(random.uniform(0, 0.5) * wander(random, period * log_uniform(random, 2, 20)))
    size = log_uniform(random, 0.1, 2) if chance(random, 0.3) else 0
    return standardised(signal) + size * drift(random, 4 * period)
