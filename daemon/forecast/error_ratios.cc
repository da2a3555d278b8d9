#include "forecast/error_ratios.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "archive/archive.h"
#include "series/table.h"

namespace takens {
namespace {

// All tuned. Counts are of outcomes, by their weights.
constexpr double kLeastCovariate = 1.0 / 16;  // That of the first class.
constexpr double kClassesPerDoubling = 2;
constexpr double kRatioMemory = 1500;
constexpr double kBorrowedRatios = 1;  // From all classes.
constexpr double kMostInMeans = 5;     // One outcome counts up to so many times its class's mean.

}  // namespace

double ErrorRatios::PlaceOf(double covariate) {
  const double place = kClassesPerDoubling * std::log2(covariate / kLeastCovariate);
  return place > 0 ? std::min<double>(place, kClasses - 1) : 0;
}

double ErrorRatios::Factor(double covariate) const {
  const double place = PlaceOf(covariate);
  const size_t lower = std::min(static_cast<size_t>(place), kClasses - 2);
  return factors_[lower] + (place - static_cast<double>(lower)) * (factors_[lower + 1] - factors_[lower]);
}

void ErrorRatios::Learn(double covariate, double ratio, double weight) {
  const double place = PlaceOf(covariate);
  const double bounded = std::min(ratio, kMostInMeans * Factor(covariate) * overall_);
  const double keep = 1 - weight / kRatioMemory;
  for (size_t i = 0; i < kClasses; ++i) {
    const double share = weight * std::max(1 - std::abs(place - static_cast<double>(i)), 0.0);
    sums_[i] = keep * sums_[i] + share * bounded;
    counts_[i] = keep * counts_[i] + share;
  }
  Refresh();
}

void ErrorRatios::Refresh() {
  overall_ =
      (std::reduce(sums_.begin(), sums_.end()) + 1) / (std::reduce(counts_.begin(), counts_.end()) + 1);
  for (size_t i = 0; i < kClasses; ++i)
    factors_[i] = (sums_[i] + kBorrowedRatios * overall_) / (overall_ * (counts_[i] + kBorrowedRatios));
}

void ErrorRatios::Transfer(Archive& archive) {
  archive(1, sums_)(2, counts_);
  const auto is_sum = [](double sum) { return sum >= 0 && sum <= kLargestValue; };
  archive.Require(std::ranges::all_of(sums_, is_sum) && std::ranges::all_of(counts_, is_sum),
                  "the hours' ratios are invalid");
  Refresh();
}

}  // namespace takens
