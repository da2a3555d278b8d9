#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>

#include "numerics/prior/lag_scan.h"

namespace takens::numerics::prior {

// The lags at which one window's distance dips, best first. It is a tournament of two rounds, so that most of
// the work is vectorised.
class DipRanking {
 public:
  DipRanking(const LagScan& scan, int window, int longest) : rows_(longest / kLanes + 1) {
    const float* distances = &scan.distance(0, window);
    const float* scores = window == LagScan::kLongest ? scan.aperiodicity.data() : distances;
    const float penalty = kAgePenalty / static_cast<float>(longest);
    keys_[0] = keys_[1] = kNoKey;
    std::fill(keys_ + longest + 1, keys_ + rows_ * kLanes, kNoKey);
#pragma omp simd
    for (int lag = 2; lag <= longest; ++lag) {
      const float score = scores[lag] * (1 + penalty * static_cast<float>(lag));
      const Key key = (std::bit_cast<Key>(score) & ~kLagBits) | lag;
      const Key falls = distances[lag] < distances[lag - 1] ? key : kNoKey;
      keys_[lag] = distances[lag] <= distances[lag + 1] ? falls : kNoKey;
    }
    std::fill_n(winners_, kLanes, kNoKey);
    for (int row = 0; row < rows_; ++row) {
#pragma omp simd
      for (int lane = 0; lane < kLanes; ++lane)
        winners_[lane] = std::min(Key{winners_[lane]}, Key{keys_[row * kLanes + lane]});
    }
  }

  std::optional<int> Next() {
    Key best = kNoKey;
#pragma omp simd reduction(min : best)
    for (int lane = 0; lane < kLanes; ++lane)  // NOLINT(modernize-loop-convert): OpenMP needs an index.
      best = winners_[lane] < best ? winners_[lane] : best;
    if (best == kNoKey) return std::nullopt;
    const int lag = best & kLagBits;
    keys_[lag] = best = kNoKey;
    for (int row = 0; row < rows_; ++row) best = std::min(best, keys_[row * kLanes + lag % kLanes]);
    winners_[lag % kLanes] = best;
    return lag;
  }

 private:
  // A score with its lag in the low bits. Floats of one sign order as their bits do.
  using Key = int32_t;
  static constexpr Key kNoKey = INT32_MAX;
  static constexpr Key kLagBits = kLongestContext - 1;
  static_assert(std::has_single_bit<unsigned>(kLongestContext));
  static constexpr int kLanes = 128;
  static constexpr float kAgePenalty = 0.25F;  // Tuned: the longest lag counts as this much worse.

  int rows_;
  Key keys_[kLongestContext];
  Key winners_[kLanes];
};

}  // namespace takens::numerics::prior
