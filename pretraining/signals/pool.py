"""The mixture of all the families."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from . import cycles, machines, nature, weeks
from .flows import flows
from .noise import LENGTH, STEPS, Signal, chance, log_uniform, standardised
from .sensors import disturbed, measured

SHARES: dict[Callable[[Generator], Signal], int] = {
    cycles.cycle: 11,
    cycles.rhythm: 12,
    cycles.tones: 6,
    cycles.swell: 7,
    weeks.week: 26,
    nature.sunlight: 6,
    nature.temperature: 10,
    nature.showers: 2,
    machines.walk: 12,
    machines.tank: 2,
    machines.plant: 5,
    machines.server: 7,
}
FAMILIES = [family for family, share in SHARES.items() for _ in range(share)]
SIGNALS_PER_FLOW = 80  # For each family of them.


def any_signal(random: Generator) -> Signal:
    return standardised(FAMILIES[random.integers(len(FAMILIES))](random))


def pool(random: Generator, count: int) -> NDArray[np.float32]:
    """A row for each signal."""
    oscillators = flows(random, count // SIGNALS_PER_FLOW)
    signals = np.empty((count, LENGTH), np.float32)
    for row in signals:
        signal = next(oscillators, None)
        signal = any_signal(random) if signal is None else standardised(signal)
        if chance(random, 0.06):
            signal += log_uniform(random, 0.2, 1) * any_signal(random)
        if chance(random, 0.03):  # Another sensor has taken this one's place.
            earlier = log_uniform(random, 0.3, 3) * any_signal(random) + random.standard_normal()
            signal = np.where(random.integers(LENGTH) > STEPS, earlier, signal)
        row[:] = standardised(measured(random, disturbed(random, signal)))
    return signals
