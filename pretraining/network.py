"""The prior's network. outlook.cc and forecast.cc, in daemon/numerics/prior/, run its two halves."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from .examples import Examples, Features

# The C++ has the same constants.
SQUASH_LIMIT = 3
SCORE_GAIN = 3
SHARE_GAIN = 0.5
SHIFT_GAIN = 0.3
LEAST_SPREAD_SQUARED = 1e-5
LOG_DISTANCES = (-7, 4)
MEDIAN_HEADS = 2
MEDIAN_ROUNDS = 3
MEDIAN_SOFTNESS = 0.15
HEAD_TRAITS = 3
RESIDUALS = 4
RESIDUAL_FEATURES = 5

ABSENT_SCORE = -1e4
FIRST_OUTPUT_SIZE = 0.3  # So that training starts near an even mix.


class Outlook(NamedTuple):
    summary: Tensor
    past: Tensor  # Each head's template over the recent slots,
    templates: Tensor  # and over the leads.
    spreads: Tensor
    roughness: Tensor
    mean_roughness: Tensor


class Quantiles(NamedTuple):
    """In deviations of the context. The median is from the latest value, and the others from the median."""

    medians: Tensor
    below: Tensor
    above: Tensor


def squash(values: Tensor) -> Tensor:
    return values / (1 + values.abs() / SQUASH_LIMIT)


def towards_median(
    copies: Tensor, gains: Tensor, shifts: Tensor, weights: Tensor, means: Tensor, spreads: Tensor
) -> Tensor:
    """Weiszfeld's iteration, from the mean. Only its last mean is differentiated."""
    with torch.no_grad():
        values = torch.addcmul(shifts[..., None], gains[..., None], copies[:, None])
        softness = MEDIAN_SOFTNESS * spreads[:, :, None]
        nearness = (values - means[:, :, None]).abs_().add_(softness).reciprocal_()
        for _ in range(MEDIAN_ROUNDS - 1):
            centres = weights[:, :, None] @ (nearness * values) / (weights[:, :, None] @ nearness)
            nearness = torch.sub(values, centres, out=nearness).abs_().add_(softness).reciprocal_()
    total, shift = (torch.stack([weights, weights * shifts], 2) @ nearness).unbind(2)
    return (((weights * gains)[:, :, None] @ (nearness * copies[:, None]))[:, :, 0] + shift) / total


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, features: Features) -> None:
        super().__init__()
        size = features.size
        self.heads = heads = size("Heads")
        self.mixed = heads + size("Baselines")
        self.trait_columns = [size("LengthColumn"), size("MismatchColumn")]
        context, lag, present, lead = map(size, ["ContextFeatures", "LagWidth", "PresentWidth", "LeadWidth"])
        # In the order of weights.h.
        self.lag_context = nn.Linear(context, lag)
        self.lag_in = nn.Linear(size("LagFeatures"), lag)
        self.lag_pool = nn.Linear(lag, lag)
        self.lag_hidden = nn.Linear(lag, lag)
        self.lag_out = nn.Linear(lag, (size("Offsets") + 2) * heads)
        self.summary_in = nn.Linear(context + 2 * lag + HEAD_TRAITS * heads, size("ContextWidth"))
        self.summary_out = nn.Linear(size("ContextWidth"), present)
        self.present_in = nn.Linear(size("PresentFeatures") + RESIDUAL_FEATURES * heads, present)
        self.present_out = nn.Linear(present, lead)
        self.present_scores = nn.Linear(present, self.mixed)
        self.lead_in = nn.Linear(size("LeadFeatures") + 2 * heads + 4, lead)
        self.lead_hidden = nn.Linear(lead, lead)
        self.lead_out = nn.Linear(lead, self.mixed + RESIDUALS + 4)
        self.lead_out.weight.data *= FIRST_OUTPUT_SIZE

    def flat_weights(self) -> Tensor:
        layers = [(layer.weight.T.flatten(), layer.bias) for layer in self.children()]
        return torch.cat([part for layer in layers for part in layer]).detach()

    def forward(self, examples: Examples) -> Quantiles:
        return self._forecast(examples, self._outlook(examples))

    def _outlook(self, x: Examples) -> Outlook:
        first = (self.lag_in(x.lags.mT) + self.lag_context(x.context)[:, None]).relu_()
        pooled = ((x.present / x.present.sum(1, keepdim=True))[:, None] @ first)[:, 0]
        second = (self.lag_hidden(first) + self.lag_pool(pooled)[:, None]).relu_()
        scores, *shares, stretch = self.lag_out(second).mT.contiguous().split(self.heads, dim=1)
        weights = (SCORE_GAIN * scores + ABSENT_SCORE * (1 - x.present[:, None])).softmax(2)
        stretch = SHARE_GAIN * stretch * x.stretch[:, None]
        gains = 1 + stretch
        shifts = -stretch * x.pivot[:, None]
        for share, offset in zip(shares, (SHARE_GAIN * x.offsets).split(1, dim=1), strict=True):
            shifts = shifts + share * offset

        shared = weights.mean(1, keepdim=True)
        traits = (weights @ x.lags[:, self.trait_columns].mT).mT.flatten(1)
        seen = [x.context, pooled, (shared @ second)[:, 0], 3 * weights.square().sum(2) - 1, traits]
        summary = self.summary_out(self.summary_in(torch.cat(seen, 1)).relu_())

        recent = x.recent.shape[1]
        linear, constant = weights * gains, weights * shifts
        means = linear @ x.copies + constant.sum(2, keepdim=True)
        squares = (linear * gains) @ x.copies.square() + (2 * linear * shifts) @ x.copies
        squares = squares + (constant * shifts).sum(2, keepdim=True)
        spreads = ((squares - means.square()).clamp(min=0) + LEAST_SPREAD_SQUARED).sqrt()
        first_few = [each[:, :MEDIAN_HEADS] for each in (gains, shifts, weights, means, spreads)]
        templates = torch.cat([towards_median(x.copies, *first_few), means[:, MEDIAN_HEADS:]], 1)
        past, ahead = templates[..., :recent], templates[..., recent:]
        return Outlook(
            summary, past, ahead, spreads[..., recent:], shared @ x.excesses, shared @ x.excesses.abs()
        )

    def _forecast(self, x: Examples, outlook: Outlook) -> Quantiles:
        misses = x.recent[:, None] - outlook.past
        latest = misses[..., : x.recent.shape[1] // 4]
        change = misses[..., 0] - misses[..., 1]
        residuals = torch.stack([misses[..., 0], latest.mean(2), misses.mean(2), change], 1)
        sizes = torch.cat([latest.abs().mean(2), misses.abs().mean(2)], 1)
        seen = [
            x.present_features,
            squash(residuals[:, :-1].flatten(1) / x.unit),
            4 * sizes / (sizes + x.unit) - 2,
        ]
        hidden = (self.present_in(torch.cat(seen, 1)) + outlook.summary).relu_()

        units = x.units[:, None]
        templates = outlook.templates - x.recent[:, :1, None]
        consensus = outlook.templates.mean(1, keepdim=True)
        features = [
            x.lead_features,
            squash(templates / units),
            4 * outlook.spreads / (outlook.spreads + units) - 1,
            squash((templates + residuals[:, 0, :, None]).mean(1, keepdim=True) / units),
            squash(4 * (consensus - x.lowest[..., None]) / x.extent[..., None]) - 1,
            squash(3 * outlook.roughness / units),
            6 * outlook.mean_roughness / (outlook.mean_roughness + units) - 1,
        ]
        first = (self.lead_in(torch.cat(features, 1).mT) + self.present_out(hidden)[:, None]).relu_()
        outputs = self.lead_out(self.lead_hidden(first).relu_()).mT.contiguous()
        scores, shares, rest = outputs.split([self.mixed, RESIDUALS, 4], dim=1)
        smoothing, shift, below, above = rest.unbind(1)

        weights = (scores + self.present_scores(hidden)[..., None]).softmax(1)
        mixed = torch.cat([templates + residuals.mT @ shares, x.baselines], 1)
        medians = (
            (weights * mixed).sum(1) + smoothing * outlook.roughness[:, 0] + SHIFT_GAIN * shift * x.units
        )
        return Quantiles(medians, *(x.units * side.clamp(*LOG_DISTANCES).exp() for side in (below, above)))
