#include "forecast/combination.h"

#include <cassert>
#include <cmath>
#include <utility>

namespace takens {
namespace {

constexpr double kDisagreementWeight = 0.6;  // Of a model's distance from the blend, in the spread. Tuned.

// The leads [first, end) of one group, whose weights slide from `before` to `own`.
void CombineGroup(size_t group, size_t first, size_t end, const PerModel& before, const PerModel& own,
                  std::span<const double> spreads, double volatility, size_t prior,
                  EnsembleForecast& forecast) {
  std::array<size_t, kMostModels> used = {};
  size_t count = 0;
  for (size_t m = 0; m < forecast.answered.size(); ++m) {
    if (own[m] + before[m] > 0) used[count++] = m;
  }
  assert(count > 0);
  const bool has_prior = std::ranges::count(std::span(used).first(count), prior) > 0;
  for (size_t lead = first; lead < end; ++lead) {
    const double share = LeadGroups::Share(group, lead);
    const auto weight = [&](size_t m) { return before[m] + share * (own[m] - before[m]); };
    // Summing differences keeps a value on which all agree exact.
    const double pivot = forecast.row(used[0])[lead];
    double shift = 0;
    for (size_t i = 1; i < count; ++i) shift += weight(used[i]) * (forecast.row(used[i])[lead] - pivot);
    const double value = pivot + shift;
    double spread = 0;
    double disagreement = 0;
    for (size_t i = 0; i < count; ++i) {
      const size_t at = used[i] * forecast.leads + lead;
      spread += weight(used[i]) * spreads[at];
      disagreement += weight(used[i]) * std::abs(forecast.values[at] - value);
    }
    const double priors_share = has_prior ? PriorsShareOfSpread(weight(prior)) : 0;
    if (has_prior) spread += priors_share * (spreads[prior * forecast.leads + lead] - spread);
    forecast.blended[lead] = value;
    // The prior's own spread already answers to the latest surprises.
    const double factor = volatility + priors_share * (1 - volatility);
    forecast.spread[lead] = factor * (spread + kDisagreementWeight * disagreement);
    forecast.skew[lead] *= priors_share;
  }
}

}  // namespace

void Combine(const Blend& blend, std::span<const double> spreads, double volatility,
             std::optional<size_t> requested, EnsembleForecast& forecast) {
  forecast.blended.resize(forecast.leads);
  forecast.spread.resize(forecast.leads);
  for (size_t from = 0, to = 0; from < forecast.leads; from = to) {
    // The longest stretch of leads over which the same models answer.
    ModelSet answering;
    to = forecast.leads;
    for (size_t m = 0; m < forecast.answered.size(); ++m) {
      if (forecast.answered[m] <= from) continue;
      answering[m] = true;
      to = std::min<size_t>(to, forecast.answered[m]);
    }
    if (requested && answering[*requested]) {
      std::copy_n(forecast.row(*requested) + from, to - from, &forecast.blended[from]);
      for (size_t lead = from; lead < to; ++lead)
        forecast.spread[lead] = volatility * spreads[*requested * forecast.leads + lead];
      continue;
    }
    PerModel before = blend.WeightsAmong(LeadGroups::Before(LeadGroups::Of(from)), answering);
    blend.groups().Split(from, to, [&](size_t group, size_t first, size_t end) {
      const PerModel own = blend.WeightsAmong(group, answering);
      CombineGroup(group, first, end, before, own, spreads, volatility, blend.prior(), forecast);
      before = own;
    });
  }
}

}  // namespace takens
