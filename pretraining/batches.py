"""Where in the signals the examples are taken, and how far ahead they look."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from .examples import Examples, Features

LEADS_EACH = 24
# Log-uniform ranges, with their shares. Young streams need the prior most.
LENGTHS = {(3, 48): 0.08, (48, 900): 0.53, (500, 2600): 0.39}
HORIZONS = {(16, 130): 0.9, (130, 700): 0.1}


def draw(random: Generator, ranges: dict[tuple[int, int], float], count: int) -> NDArray[np.int64]:
    bounds = np.log(list(ranges))[random.choice(len(ranges), count, p=list(ranges.values()))]
    return np.asarray(np.exp(random.uniform(*bounds.T)), np.int64)


def draw_batch(random: Generator, features: Features, signals: NDArray[np.float32], count: int) -> Examples:
    known = np.minimum(draw(random, LENGTHS, count), features.size("LongestContext"))
    ages = random.integers(features.outlook_steps(known))
    horizons = draw(random, HORIZONS, count)
    spread = (np.arange(LEADS_EACH) + random.random((count, LEADS_EACH))) / LEADS_EACH
    leads = (spread * horizons[:, None]).astype(np.int64)
    leads[:, 0] = random.integers(2, size=count)  # The first leads matter at any horizon.
    rows, length = signals.shape
    origins = length * random.integers(rows, size=count) + random.integers(known + ages, length - horizons)
    return features.examples(signals, origins, known + ages, ages, leads)
