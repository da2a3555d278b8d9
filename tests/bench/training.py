"""The textbook MLP's training. Cases: peak, peers."""

import numpy as np
from frame import Bench, Daemon, require
from frame.bench import TOOLS, output_of
from frame.peers import time_peer
from frame.signals import Signal

PLACE = 3
STEPS = 9500
DIMENSION, WIDTH, EPOCHS = 20, 128, 100
FLAGS = f"""--model mlp --dimension {DIMENSION} --delay 1 --hidden {WIDTH},{WIDTH} --epochs {EPOCHS}
    --batch-size 32 --learning-rate 1e-4 --retrain-every {STEPS}""".split()

# Each weight takes a multiply-add forwards, one for its gradient and, but in the first layer, one backwards.
OPERATIONS = 2 * EPOCHS * (STEPS - DIMENSION) * (2 * DIMENSION * WIDTH + 3 * (WIDTH * WIDTH + WIDTH))


def lorenz() -> Signal:
    """Its x, at 120 steps a time unit."""
    x, y, z, dt = 1.0, 1.0, 1.0, 1 / 1200
    values = []
    for _ in range(10 * (STEPS + 1000)):
        x, y, z = x + dt * 10 * (y - x), y + dt * (x * (28 - z) - y), z + dt * (x * y - 8 * z / 3)
        values.append(x)
    return np.array(values[::10][-STEPS:])


def train(bench: Bench, values: Signal) -> float:
    """All the processor time of the daemon's training thread."""
    with Daemon(bench, *FLAGS) as daemon:
        daemon.send("lorenz", values)
        daemon.wait_until_trained(STEPS)
        require(daemon.counters()["costly_jobs"] == 1, "the network was not trained exactly once")
        return daemon.cpu_seconds("takens-train")


def run(bench: Bench) -> None:
    values = lorenz()
    seconds = sorted(train(bench, values) for _ in range(3))[1]
    if bench.wants("peak"):
        peak = float(output_of(TOOLS / "peak"))
        bench.row(
            "Training the textbook MLP",
            f"{seconds:.2f} s, {OPERATIONS / seconds / 1e9:.0f} GFLOP/s",
            f"FMA peak {peak / 1e9:.0f} GFLOP/s",
            f"{OPERATIONS / seconds / peak:.0%}",
        )
    if bench.wants("peers"):
        for work in ["torch_training", "sklearn_training"]:
            library, theirs = time_peer(bench, work, values)
            bench.row(
                "The same, beside a library", "", f"{library}: {theirs:.1f} s", f"{theirs / seconds:.1f} x"
            )
