"""The random processes that the signals are made of."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.signal import lfilter

Signal = NDArray[np.float64]

LENGTH = 2816  # The longest context, and the longest horizon after it.
STEPS = np.arange(LENGTH)
TURN = 2 * np.pi
SETTLING_STEPS = 600


def log_uniform(random: Generator, low: float, high: float) -> float:
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def chance(random: Generator, probability: float) -> bool:
    return random.random() < probability


def standardised(signal: Signal) -> Signal:
    return np.asarray((signal - signal.mean()) / (signal.std() + 1e-12))


def filtered(numerator: list[float], denominator: list[float], signal: Signal, start: float = 0) -> Signal:
    state = [start] + [0] * (len(denominator) - 2)
    return np.asarray(lfilter(numerator, denominator, signal, zi=state)[0])


def lagged(signal: Signal, steps: float) -> Signal:
    """Through a first-order lag with this time constant."""
    kept = np.exp(-1 / steps)
    return filtered([1 - kept], [1, -kept], signal, kept * signal[0])


def white(random: Generator) -> Signal:
    return random.standard_normal(LENGTH)


def wander(random: Generator, steps: float, smooth: bool = False) -> Signal:
    """Noise of about unit variance, with this correlation time."""
    shocks = white(random) if chance(random, 0.75) else random.standard_t(4, LENGTH) / 1.4
    kept = np.exp(-1 / steps)
    signal = filtered([np.sqrt(1 - kept**2)], [1, -kept], shocks, kept * random.standard_normal())
    if smooth or chance(random, 0.5):
        return 1.15 * lagged(signal, steps * log_uniform(random, 0.03, 1))
    return signal


def coloured(random: Generator, slope: float) -> Signal:
    """Noise whose power falls as this power of the frequency."""
    frequencies = np.maximum(np.arange(LENGTH), 1)
    spectrum = (white(random) + 1j * white(random)) * frequencies ** (-slope / 2)
    return standardised(np.fft.irfft(spectrum, 2 * LENGTH)[:LENGTH])


def drift(random: Generator, steps: float) -> Signal:
    """Any slow noise, on about this scale of time."""

    def within(low: float, high: float) -> float:
        return steps * log_uniform(random, low, high)

    kind = random.random()
    if kind < 0.25:
        return coloured(random, random.uniform(0.7, 2.6))
    if kind < 0.37:
        shocks = random.standard_t(3, LENGTH) * np.exp(0.7 * wander(random, within(0.2, 5)))
        return standardised(lagged(shocks, within(0.1, 5)))
    if kind < 0.6:
        return wander(random, within(0.03, 8))
    return 0.8 * wander(random, within(0.3, 10)) + log_uniform(random, 0.1, 0.8) * wander(
        random, within(0.02, 0.4)
    )


def resonance(random: Generator, period: float, cycles: float) -> Signal:
    """Noise through a resonator that rings for so many cycles."""
    kept = np.exp(-1 / (period * cycles))
    shocks = random.standard_normal(SETTLING_STEPS + LENGTH)
    return standardised(
        filtered([1], [1, -2 * kept * np.cos(TURN / period), kept**2], shocks)[SETTLING_STEPS:]
    )


def arrivals(random: Generator, every: float) -> Signal:
    """1 at random steps, on average so far apart."""
    return (random.random(LENGTH) < 1 / every).astype(float)


def for_each(random: Generator, count: Signal) -> Signal:
    """One normal draw for each whole value of a rising count."""
    return np.asarray(random.standard_normal(int(count[-1]) + 1)[count.astype(int)])


def levels(random: Generator, every: float) -> Signal:
    return for_each(random, arrivals(random, every).cumsum())
