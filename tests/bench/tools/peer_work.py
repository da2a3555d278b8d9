"""peer_work.py WORK VALUES.f64: prints a library's name and the CPU seconds it needs, on one thread."""

import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402

HORIZON = 32
DIMENSION = 20
EPOCHS = 100
TIMED_EPOCHS = 10  # Each costs the same.


def seconds_each(work: Callable[[int], object], count: int) -> float:
    work(0)
    start = time.process_time()
    for i in range(1, count + 1):
        work(i)
    return (time.process_time() - start) / count


def examples(values: Any) -> tuple[Any, Any]:
    standard = ((values - values.mean()) / values.std()).astype(np.float32)
    return np.lib.stride_tricks.sliding_window_view(standard[:-1], DIMENSION).copy(), standard[DIMENSION:]


def river_forecast(values: Any) -> tuple[str, float]:
    """Learns one value and forecasts the horizon, with no bands."""
    import river
    from river import time_series

    model = time_series.SNARIMAX(p=DIMENSION, d=0, q=0)
    readings = values.tolist()
    for value in readings[:1000]:
        model.learn_one(value)

    def step(i: int) -> None:
        model.learn_one(readings[1000 + i])
        model.forecast(HORIZON)

    return f"River {river.__version__}", seconds_each(step, 2000)


def sklearn_forecast(values: Any) -> tuple[str, float]:
    """Iterates a fitted ridge over the horizon, with no learning and no bands."""
    import sklearn
    from sklearn.linear_model import Ridge

    inputs, targets = examples(values)
    model = Ridge().fit(inputs, targets)

    def step(i: int) -> None:
        window = inputs[i]
        for _ in range(HORIZON):
            window = np.append(window[1:], model.predict(window[None]))

    return f"scikit-learn {sklearn.__version__}", seconds_each(step, 300)


def sklearn_training(values: Any) -> tuple[str, float]:
    import sklearn
    from sklearn.neural_network import MLPRegressor

    inputs, targets = examples(values)
    model = MLPRegressor(hidden_layer_sizes=(128, 128), batch_size=32, learning_rate_init=1e-4, alpha=0)
    epoch = seconds_each(lambda _: model.partial_fit(inputs, targets), TIMED_EPOCHS)
    return f"scikit-learn {sklearn.__version__}", EPOCHS * epoch


def torch_training(values: Any) -> tuple[str, float]:
    import torch
    from torch import nn

    torch.set_num_threads(1)
    inputs, targets = map(torch.from_numpy, examples(values))
    model = nn.Sequential(
        nn.Linear(DIMENSION, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 1)
    )
    optimiser = torch.optim.Adam(model.parameters(), lr=1e-4, fused=True)

    def epoch(_: int) -> None:
        for batch in torch.randperm(len(inputs)).split(32):
            optimiser.zero_grad()
            nn.functional.mse_loss(model(inputs[batch])[:, 0], targets[batch]).backward()
            optimiser.step()

    return f"PyTorch {torch.__version__.split('+')[0]}", EPOCHS * seconds_each(epoch, TIMED_EPOCHS)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    works = [river_forecast, sklearn_forecast, sklearn_training, torch_training]
    print(json.dumps({work.__name__: work for work in works}[sys.argv[1]](np.fromfile(sys.argv[2]))))
