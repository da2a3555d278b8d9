#include "forecast/hourly_calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace takens {
namespace {

// All tuned. Counts are of sampled outcomes.
constexpr double kQuietestScale = 1.0 / 16;  // That of the first class.
constexpr double kClassesPerDoubling = 2;
constexpr size_t kLeadsOfOrigin = 8;
constexpr double kRatioMemory = 1500;
constexpr double kBorrowedRatios = 0.5;  // From all classes.
constexpr double kMostInMeans = 5;       // One outcome counts up to so many times its class's mean.

struct ScaleClass {
  size_t lower = 0;
  double upper_share = 0;  // Of the class after it.

  double Of(std::span<const double> each) const {
    return std::lerp(each[lower], each[lower + 1], upper_share);
  }
};

ScaleClass ClassOf(double scale, size_t classes) {
  const auto last = static_cast<double>(classes - 1);
  const double place = std::clamp(kClassesPerDoubling * std::log2(scale / kQuietestScale), 0.0, last);
  const double lower = std::min(std::floor(place), last - 1);
  return {static_cast<size_t>(lower), place - lower};
}

}  // namespace

double HourlyCalibration::OverallRatio() const {
  return (std::reduce(ratio_sums_.begin(), ratio_sums_.end()) + 1) /
         (std::reduce(counts_.begin(), counts_.end()) + 1);
}

HourlyCalibration::PerClass HourlyCalibration::MeanRatios(double overall) const {
  PerClass means;
  for (size_t i = 0; i < kClasses; ++i)
    means[i] = (ratio_sums_[i] + kBorrowedRatios * overall) / (counts_[i] + kBorrowedRatios);
  return means;
}

void HourlyCalibration::Apply(std::span<const double> scales, EnsembleForecast& forecast) const {
  const double overall = OverallRatio();
  const PerClass means = MeanRatios(overall);
  double factor = 1;
  for (size_t lead = 0; lead < forecast.leads; ++lead) {
    if (lead == 0 || scales[lead] != scales[lead - 1])
      factor = ClassOf(scales[lead], kClasses).Of(means) / overall;
    forecast.spread[lead] *= factor;
  }
}

void HourlyCalibration::AddPending(uint64_t origin, std::span<const double> scales,
                                   const EnsembleForecast& forecast) {
  const size_t stride = (forecast.leads + kLeadsOfOrigin - 1) / kLeadsOfOrigin;
  for (size_t lead = stride / 2; lead < forecast.leads; lead += stride)
    pending_.Add({origin + lead, forecast.blended[lead], forecast.spread[lead], scales[lead]});
}

void HourlyCalibration::Learn(const Table& table) {
  pending_.TakeArrived(table, [&](const Issued& issued, double outcome) {
    // A signal at rest says nothing about its errors once it moves.
    if (outcome == issued.value) return;
    const ScaleClass of = ClassOf(issued.scale, kClasses);
    const double ratio = std::min(std::abs(outcome - issued.value) / (issued.spread + kTiny),
                                  kMostInMeans * of.Of(MeanRatios(OverallRatio())));
    for (size_t i = 0; i < kClasses; ++i) {
      const double share = i == of.lower ? 1 - of.upper_share : i == of.lower + 1 ? of.upper_share : 0;
      ratio_sums_[i] = (1 - 1 / kRatioMemory) * ratio_sums_[i] + share * ratio;
      counts_[i] = (1 - 1 / kRatioMemory) * counts_[i] + share;
    }
  });
}

void HourlyCalibration::Issued::Transfer(Archive& archive) {
  archive(1, slot)(2, value)(3, spread)(4, scale);
  archive.Require(std::isfinite(value + spread + scale) && spread >= 0 && scale > 0,
                  "a pending forecast is out of range");
}

void HourlyCalibration::Transfer(Archive& archive) {
  archive(1, pending_)(2, ratio_sums_)(3, counts_);
  const auto is_sum = [](double sum) { return sum >= 0 && sum <= kLargestValue; };
  archive.Require(std::ranges::all_of(ratio_sums_, is_sum) && std::ranges::all_of(counts_, is_sum),
                  "the hours' ratios are invalid");
}

}  // namespace takens
