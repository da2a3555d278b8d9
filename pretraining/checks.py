"""Forecasts of the trained network, which tests/unit/numerics/prior_test.cc requires of the C++ too."""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from .examples import Features
from .network import Network

# Values known, the outlook's age, and leads.
CASES = [(2, 0, 3), (5, 0, 8), (40, 1, 32), (100, 3, 33), (300, 5, 70), (700, 15, 48), (2063, 15, 40)]


def write_checks(path: Path, network: Network, features: Features, signals: NDArray[np.float32]) -> None:
    """Each case is those three numbers, the values, and then the medians and the two distances, as floats."""
    parts = []
    for signal, (length, age, leads) in zip(signals, CASES * 2, strict=False):
        one = features.examples(signal, *(np.array([each]) for each in (length, length, age, range(leads))))
        with torch.no_grad():
            quantiles = [(one.scale * each).numpy().ravel() for each in network(one)]
        if len(one.scale) > 0:
            parts += [np.array([length, age, leads]), signal[:length], *quantiles]
    np.concatenate(parts).astype("<f4").tofile(path)
