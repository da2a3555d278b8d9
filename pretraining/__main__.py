import argparse
from pathlib import Path

import numpy as np
import torch

from .batches import draw_batch
from .checks import write_checks
from .examples import Features
from .fitting import fit
from .network import Network
from .signals.pool import pool

LIBRARY = Path("build-pretraining/pretraining/libtakens_examples.so")
BATCH_EXAMPLES = 256
HELD_BACK_SIGNALS = 4000
STEPS_PER_POOL = 10_000  # Then the signals are made afresh, before the network can learn them by heart.
POOL_SIGNALS = 40_000


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/train-prior", description="Remakes the prior's weights.")
    parser.add_argument("--steps", type=int, default=40_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--weights", type=Path, default=Path("daemon/numerics/prior/weights.f32"))
    parser.add_argument("--checks", type=Path, default=Path("tests/unit/numerics/prior_checks.f32"))
    options = parser.parse_args()

    torch.set_num_threads(1)  # Its operations are too small to share out.
    torch.set_flush_denormal(True)
    torch.manual_seed(options.seed)
    random = np.random.default_rng(options.seed)
    features = Features(LIBRARY.resolve())
    network = Network(features)
    held_back = pool(random, HELD_BACK_SIGNALS)
    pools = (pool(random, POOL_SIGNALS) for _ in range(0, options.steps, STEPS_PER_POOL))
    batches = (
        draw_batch(random, features, each, BATCH_EXAMPLES) for each in pools for _ in range(STEPS_PER_POOL)
    )
    fit(network, batches.__next__, draw_batch(random, features, held_back, HELD_BACK_SIGNALS), options.steps)
    network.flat_weights().numpy().astype("<f4").tofile(options.weights)
    write_checks(options.checks, network, features, random.permutation(held_back))


main()
