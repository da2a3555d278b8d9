#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "archive/archive.h"
#include "series/table.h"

namespace takens {

// The whole error paths of recent forecasts, each in units of the error that was expected of it.
class ErrorPaths {
 public:
  explicit ErrorPaths(size_t horizon) : horizon_(horizon) {}

  size_t size() const { return paths_.size() / horizon_; }

  // Once full, it takes only paths that barely overlap, since the rest say the same thing.
  bool Wants(uint64_t origin) const {
    return size() < kMostPaths || origin - latest_origin_ >= static_cast<size_t>(kLeastOffset * horizon_);
  }

  // Replaces the oldest once full. The error before a NaN stands in for it, and a path of only NaN is left
  // out. `expected` is the sum over the leads of the errors that were expected.
  void Add(uint64_t origin, std::span<const double> errors, double expected) {
    if (std::ranges::all_of(errors, [](double error) { return std::isnan(error); })) return;
    latest_origin_ = origin;
    const size_t row = std::min<size_t>(added_++ % kMostPaths, size());
    if (row == size()) {
      if (paths_.size() == paths_.capacity()) paths_.reserve(std::min(2 * size() + 1, kMostPaths) * horizon_);
      paths_.resize(paths_.size() + horizon_);
      expected_.emplace_back();
    }
    expected_[row] = expected;
    float latest = 0;
    for (size_t lead = 0; lead < horizon_; ++lead) {
      if (!std::isnan(errors[lead])) latest = std::clamp(errors[lead], -kLargestError, kLargestError);
      paths_[row * horizon_ + lead] = latest;
    }
  }

  // Every path, times the error that is now expected at each lead and on that side (as in ForecastSpan).
  //
  // Far more doubt than a path was made under is doubt about the level, as after a step, and not more noise.
  // So its shape is magnified only so far, and the rest of its size is a shift that all leads share.
  void Write(std::span<const double> scales, std::span<const double> skews, std::vector<double>& out) const {
    const double expected = std::reduce(scales.begin(), scales.end());
    out.resize(paths_.size());
    for (size_t row = 0; row < size(); ++row) {
      const float* path = &paths_[row * horizon_];
      const double shape = std::min(kMostMagnification * expected_[row] / (expected + kTiny), 1.0);
      const double shift = (1 - shape) * path[horizon_ - 1];
      for (size_t lead = 0; lead < horizon_; ++lead) {
        const double error = shape * path[lead] + shift;
        out[row * horizon_ + lead] = scales[lead] * (error + skews[lead] * std::abs(error));
      }
    }
  }

  void Transfer(Archive& archive) {
    archive(1, added_)(2, latest_origin_)(3, paths_)(4, expected_);
    if (!archive.loading()) return;
    expected_.resize(size(), kLargestValue);  // Format 1 lacks them.
    archive.Require(
        paths_.size() % horizon_ == 0 &&
            std::ranges::all_of(expected_, [](double sum) { return sum >= 0; }) &&
            std::ranges::all_of(paths_, [](float error) { return std::abs(error) <= kLargestError; }),
        "the error paths are invalid");
  }

 private:
  // All tuned.
  static constexpr size_t kMostPaths = 96;
  static constexpr double kLeastOffset = 0.75;  // Between origins, in horizons.
  static constexpr double kLargestError = 50;
  static constexpr double kMostMagnification = 4;

  size_t horizon_;
  uint64_t added_ = 0;
  uint64_t latest_origin_ = 0;
  std::vector<float> paths_;
  std::vector<double> expected_;  // For each path.
};

}  // namespace takens
