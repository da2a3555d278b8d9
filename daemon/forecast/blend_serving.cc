#include <cmath>
#include <utility>

#include "forecast/blend.h"

// The weights in use. blend.cc has how they are learned.

namespace takens {
namespace {

// The least weights worth serving, as shares of the heaviest.
constexpr double kLeastShare = 0.05;
constexpr double kLeastSlowShare = 0.5;

}  // namespace

PerModel Blend::Served(size_t group, uint32_t mask, PerModel weights) const {
  if (const std::optional<size_t> leader = specialists_.Leader(group, mask)) {
    weights = {};
    weights[*leader] = 1;
  } else {
    PerModel least;
    for (size_t m = 0; m < kMostModels; ++m)
      least[m] = m < models_ && kinds_[m].slow() ? kLeastSlowShare : kLeastShare;
    Prune(weights, least);
  }
  return weights;
}

void Blend::UpdateServed() {
  mean_weights_ = {};
  const double share = 1.0 / groups_.size();
  for (size_t group = 0; group < groups_.size(); ++group) {
    served_[group] = Served(group, present_, weights_[group]);
    for (size_t m = 0; m < kMostModels; ++m) mean_weights_[m] += share * served_[group][m];
  }
}

PerModel Blend::WeightsAmong(size_t group, uint32_t mask) const {
  bool complete = true;
  for (size_t m = 0; m < models_; ++m)
    complete = complete && (served_[group][m] == 0 || (mask >> m & 1) != 0);
  if (complete) return served_[group];
  PerModel weights = weights_[group];
  Minimise(group, mask, 16, weights);
  return Served(group, mask, weights);
}

void Blend::Combine(Panel& panel, std::span<const double> spreads, std::optional<size_t> favourite) const {
  panel.blended.resize(panel.leads);
  panel.difficulty.resize(panel.leads);
  for (size_t from = 0, to = 0; from < panel.leads; from = to) {
    // The longest stretch of leads over which the same models answer.
    uint32_t mask = 0;
    to = panel.leads;
    for (size_t m = 0; m < models_; ++m) {
      if (panel.vouched[m] <= from) continue;
      mask |= 1U << m;
      to = std::min<size_t>(to, panel.vouched[m]);
    }
    if (favourite && (mask >> *favourite & 1) != 0) {
      std::copy(panel.row(*favourite) + from, panel.row(*favourite) + to, &panel.blended[from]);
      std::copy_n(&spreads[*favourite * panel.leads + from], to - from, &panel.difficulty[from]);
      continue;
    }
    PerModel own = WeightsAmong(std::max<size_t>(std::bit_width(from), 1) - 1, mask);
    groups_.Split(from, to, [&](size_t group, size_t first, size_t end) {
      const PerModel before = std::exchange(own, WeightsAmong(group, mask));
      std::array<size_t, kMostModels> used;
      size_t count = 0;
      for (size_t m = 0; m < models_; ++m) {
        if (own[m] + before[m] > 0) used[count++] = m;
      }
      if (count == 0) used[count++] = 0;
      for (size_t lead = first; lead < end; ++lead) {
        const double share = LeadGroups::Share(group, lead);
        const auto weight = [&](size_t m) { return before[m] + share * (own[m] - before[m]); };
        // Summing differences keeps a value on which all agree exact.
        const double pivot = panel.row(used[0])[lead];
        double shift = 0;
        for (size_t i = 1; i < count; ++i) shift += weight(used[i]) * (panel.row(used[i])[lead] - pivot);
        const double value = pivot + shift;
        double difficulty = 0;
        for (size_t i = 0; i < count; ++i) {
          const size_t at = used[i] * panel.leads + lead;
          difficulty += weight(used[i]) * (spreads[at] + 0.6 * std::abs(panel.values[at] - value));
        }
        panel.blended[lead] = value;
        panel.difficulty[lead] = difficulty;
      }
    });
  }
}

}  // namespace takens
