#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "archive/archive.h"
#include "series/table.h"

namespace takens {

// The mean ratio of error to spread in each of a few classes of forecasts. A place between two classes is
// shared by both.
template <size_t kClasses>
class ErrorRatios {
 public:
  using Factors = std::array<double, kClasses>;

  // Each class's mean over that of all. It starts as if `borrowed` outcomes had shown it to be 1.
  Factors Relative(double borrowed) const {
    const double overall = Overall();
    Factors factors;
    for (size_t i = 0; i < kClasses; ++i)
      factors[i] = (sums_[i] / overall + borrowed) / (counts_[i] + borrowed);
    return factors;
  }

  static double At(const Factors& factors, double place) {
    const size_t lower = std::min(static_cast<size_t>(place), kClasses - 2);
    return std::lerp(factors[lower], factors[lower + 1], place - static_cast<double>(lower));
  }

  // `factor` is the one at that place, and the outcome counts for `weight`.
  void Learn(double place, double factor, double ratio, double weight) {
    const double bounded = std::min(ratio, kMostInMeans * factor * Overall());
    const double keep = 1 - weight / kMemory;
    for (size_t i = 0; i < kClasses; ++i) {
      const double share = weight * std::max(1 - std::abs(place - static_cast<double>(i)), 0.0);
      sums_[i] = keep * sums_[i] + share * bounded;
      counts_[i] = keep * counts_[i] + share;
    }
  }

  void Transfer(Archive& archive) {
    archive(1, sums_)(2, counts_);
    const auto is_sum = [](double sum) { return sum >= 0 && sum <= kLargestValue; };
    archive.Require(std::ranges::all_of(sums_, is_sum) && std::ranges::all_of(counts_, is_sum),
                    "the hours' ratios are invalid");
  }

 private:
  // Both tuned.
  static constexpr double kMemory = 1500;
  static constexpr double kMostInMeans = 5;  // One outcome counts up to so many times its class's mean.

  double Overall() const {
    return (std::reduce(sums_.begin(), sums_.end()) + 1) / (std::reduce(counts_.begin(), counts_.end()) + 1);
  }

  Factors sums_ = {};  // Both fade.
  Factors counts_ = {};
};

}  // namespace takens
