"""The loss, and the loop that lowers it."""

from collections.abc import Callable

import torch
from torch import Tensor

from .examples import Examples
from .network import Network, Quantiles

# All tuned.
LEARNING_RATE = 0.005
WEIGHT_DECAY = 0.02
WARM_UP_STEPS = 50
ANNEALED_SHARE = 0.7
LARGEST_GRADIENT = 2
# An example counts in inverse proportion to its band's width, so that easy signals count as much as hard
# ones. A little of its loss is added to that, so that one surprise cannot outweigh a batch.
WIDTH_WEIGHT = 0.3
LOSS_WEIGHT = 0.1
LEAST_SIZE = 0.03
REPORTS = 20


def pinball_losses(forecast: Quantiles, outcomes: Tensor) -> Tensor:
    """For each example, over the quantiles of 10%, 50% and 90%."""
    errors = outcomes - forecast.medians
    misses = {0.1: errors + forecast.below, 0.5: errors, 0.9: errors - forecast.above}
    return torch.stack([level * miss - miss.clamp(max=0) for level, miss in misses.items()]).sum(0).mean(1)


def weighted_loss(forecast: Quantiles, outcomes: Tensor) -> Tensor:
    losses = pinball_losses(forecast, outcomes)
    sizes = WIDTH_WEIGHT * (forecast.below + forecast.above).mean(1) + LOSS_WEIGHT * losses + LEAST_SIZE
    return (losses / sizes.detach()).mean()


def fit(network: Network, next_batch: Callable[[], Examples], held_back: Examples, steps: int) -> None:
    matrices, biases = ([each for each in network.parameters() if each.dim() == rank] for rank in (2, 1))
    optimisers = [
        torch.optim.Muon(matrices, LEARNING_RATE, WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(biases, LEARNING_RATE, weight_decay=WEIGHT_DECAY, fused=True),
    ]
    for step in range(1, steps + 1):
        batch = next_batch()
        network.zero_grad()
        weighted_loss(network(batch), batch.outcomes).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), LARGEST_GRADIENT, error_if_nonfinite=True)
        pace = min(1, step / WARM_UP_STEPS, (1 - step / steps) / ANNEALED_SHARE)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * pace
            optimiser.step()
        if step * REPORTS // steps > (step - 1) * REPORTS // steps:
            with torch.no_grad():
                losses = pinball_losses(network(held_back), held_back.outcomes)
            print(
                f"step {step} of {steps}: held-back loss {(losses + LEAST_SIZE).log().mean().exp():.4f}",
                flush=True,
            )
