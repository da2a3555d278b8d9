#include "stream/change_detector.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"

namespace takens {
namespace {

constexpr uint32_t kUsualMemory = 512;
constexpr uint32_t kFewestForUsual = 128;
constexpr float kStrainWeight = 1.0F / 24;
constexpr double kLargestRatio = 50;
// Steady Gaussian errors give a strain of 0.63 ± 0.05, and errors of 2.5 times the size give 1.1.
constexpr float kCalmStrain = 0.75F;
constexpr float kChangeStrain = 1.1F;
constexpr float kBeyondPeak = 1.3F;
constexpr float kPeakFade = 1 - 1.0F / 65536;
constexpr uint32_t kShortestChange = 32;
constexpr uint32_t kLongestChange = 256;

}  // namespace

void ChangeDetector::Note(double error, double resolution) {
  const double usual = std::max(usual_, resolution);
  const double ratio = std::min(error / usual, kLargestRatio);
  strain_ += kStrainWeight * (std::log(1 + static_cast<float>(ratio)) - strain_);
  peak_ = std::max(peak_, strain_);

  if (active()) {
    ++age_;
    fresh_ += (error - fresh_) / std::min(age_, 2 * kShortestChange);
    if (age_ >= kLongestChange) {
      usual_ = fresh_;
      strain_ = 0;
    }
    if (age_ < kShortestChange || strain_ > kCalmStrain) return;
    age_ = 0;
    return EndBurst();
  }

  count_ = std::min(count_ + 1, kUsualMemory);
  const bool young = count_ < kFewestForUsual;
  usual_ += ((young ? error : ratio * usual) - usual_) / count_;
  if (young) {
    strain_ = peak_ = 0;
  } else if (strain_ > std::max(kChangeStrain, kBeyondPeak * peaks_[1])) {
    Declare();
  } else if (strain_ < kCalmStrain && peak_ > kCalmStrain) {
    EndBurst();
  }
  for (float& peak : peaks_) peak = peak > kCalmStrain / 2 ? peak * kPeakFade : 0;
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
  archive(usual_, fresh_, count_, age_, strain_, peak_, peaks_);
  archive.Require(
      std::isfinite(usual_ + fresh_ + strain_) && count_ <= kUsualMemory && age_ <= kLongestChange,
      "the change detector is out of range");
}

}  // namespace takens
