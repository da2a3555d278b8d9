#include "forecast/change_detector.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "series/table.h"

namespace takens {
namespace {

// Derived: steady Gaussian errors score 0.63 ± 0.05, and errors of 2.5 times the size score 1.1.
constexpr float kCalmScore = 0.75F;
constexpr float kChangeScore = 1.1F;
// Derived: single precision keeps about 7 digits of a signal's range, and double precision 15 of its level.
constexpr double kRangeResolution = 1e-7;
constexpr double kLevelResolution = 1e-14;
// The rest are tuned. Counts are of readings.
constexpr uint32_t kUsualMemory = 512;
constexpr uint32_t kFewestForUsual = 128;
constexpr float kScoreWeight = 1.0F / 24;
constexpr double kLargestRatio = 50;
constexpr float kBeyondPeak = 1.3F;
constexpr float kPeakDecay = 1 - 1.0F / 65536;
constexpr uint32_t kShortestChange = 32;
constexpr uint32_t kLongestChange = 256;

}  // namespace

double ErrorResolution(double range, double level) {
  return kRangeResolution * range + kLevelResolution * std::abs(level) + kTiny;
}

void ChangeDetector::Note(double error, double resolution) {
  const double usual = std::max(usual_, resolution);
  const double ratio = std::min(error / usual, kLargestRatio);
  score_ += kScoreWeight * (std::log(1 + static_cast<float>(ratio)) - score_);
  peak_ = std::max(peak_, score_);

  if (active()) {
    ++age_;
    fresh_ += (error - fresh_) / std::min(age_, 2 * kShortestChange);
    if (age_ >= kLongestChange) {
      usual_ = fresh_;
      score_ = 0;
    }
    if (age_ < kShortestChange || score_ > kCalmScore) return;
    age_ = 0;
    return EndBurst();
  }

  count_ = std::min(count_ + 1, kUsualMemory);
  const bool young = count_ < kFewestForUsual;
  usual_ += ((young ? error : ratio * usual) - usual_) / count_;
  if (young) {
    score_ = peak_ = 0;
  } else if (score_ > std::max(kChangeScore, kBeyondPeak * peaks_[1])) {
    Declare();
  } else if (score_ < kCalmScore && peak_ > kCalmScore) {
    EndBurst();
  }
  for (float& peak : peaks_) peak = peak > kCalmScore / 2 ? peak * kPeakDecay : 0;
}

void ChangeDetector::Declare() {
  if (!active()) fresh_ = usual_;
  age_ = 1;
}

void ChangeDetector::EndBurst() {
  peaks_ = {std::max(peaks_[0], peak_), std::clamp(peak_, peaks_[1], std::max(peaks_[0], peaks_[1]))};
  peak_ = 0;
}

void ChangeDetector::Transfer(Archive& archive) {
  archive(1, usual_)(2, fresh_)(3, count_)(4, age_)(5, score_)(6, peak_)(7, peaks_);
  archive.Require(std::isfinite(usual_ + fresh_ + score_) && count_ <= kUsualMemory && age_ <= kLongestChange,
                  "the change detector is out of range");
}

}  // namespace takens
