#include "events/anomaly_detector.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"

namespace takens {
namespace {

constexpr double kDeviationPerMeanError = 1.2533;  // Of a Gaussian: the root of pi / 2.
constexpr uint32_t kScaleMemory = 256;
constexpr uint32_t kFewestForScale = 32;
constexpr uint32_t kFewestForTail = 96;
constexpr uint32_t kCalmReadings = 8;
constexpr uint32_t kMostExcess = 8;
constexpr double kBudget = 4.5;
constexpr double kSamplesPerEarlyAnomaly = 400;
constexpr double kSamplesPerAnomaly = 20'000;
constexpr double kLargestSize = 1e4;

}  // namespace

void AnomalyDetector::Note(double error, double resolution) {
  // A scale from few errors may be too small, and errors measured by it would pass for a heavy tail.
  const double allowance = 1 + 8.0 / std::max(scale_count_, kFewestForScale) - 8.0 / kScaleMemory;
  const double unit = kDeviationPerMeanError * allowance * std::max(scale_, resolution);
  const auto size = static_cast<float>(std::min(error / unit, kLargestSize));
  bool anomalous = false;
  if (scale_count_ >= kFewestForScale) {
    const bool rare = tail_.count() >= kFewestForTail && size > tail_.rare_size();
    if (rare) {
      const bool within_budget = spent_ < std::min(kBudget, tail_.count() / kSamplesPerEarlyAnomaly);
      anomalous = within_budget || size > 1.25F * tail_.largest();
      if (!active()) spent_ = std::min(spent_ + 1, 2 * kBudget);
      within_budget ? tail_.NoteOutlier(size) : tail_.Note(size);
      if (scale_ > resolution) error = std::min(error, tail_.rare_size() * unit);
    } else {
      tail_.Note(size);
    }
    excess_ = rare ? excess_ + 1 : excess_ - std::min(excess_, 1U);
  }
  if (excess_ >= kMostExcess) excess_ = scale_count_ = 0;
  scale_count_ = std::min(scale_count_ + 1, kScaleMemory);
  scale_ += (error - scale_) / scale_count_;
  spent_ = std::max(spent_ - 1 / kSamplesPerAnomaly, 0.0);
  anomalous ? Raise() : Pass();
}

void AnomalyDetector::Quicken() { scale_count_ = std::min(scale_count_, kFewestForScale); }

void AnomalyDetector::Raise() { calm_needed_ = kCalmReadings; }

bool AnomalyDetector::just_raised() const { return calm_needed_ == kCalmReadings; }

void AnomalyDetector::Pass() { calm_needed_ -= std::min(calm_needed_, 1U); }

void AnomalyDetector::Transfer(Archive& archive) {
  archive(1, tail_)(2, scale_)(3, scale_count_)(4, spent_)(5, calm_needed_)(6, excess_);
  archive.Require(std::isfinite(scale_) && scale_count_ <= kScaleMemory && calm_needed_ <= kCalmReadings,
                  "the anomaly detector is out of range");
}

}  // namespace takens
