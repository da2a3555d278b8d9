#pragma once

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "series/table.h"

namespace takens {

// How large the latest one-step errors are beside the usual ones. Errors come in clusters, so this widens or
// narrows the spread of the next forecast.
class Volatility {
 public:
  // `steps` is the stream's age, this one included.
  void Note(double error, uint64_t steps) {
    recent_ += (error - recent_) * (1 / kRecentMemory);
    const double bounded = usual_ > 0 ? std::min(error, kLargestError * usual_) : error;
    usual_ += (bounded - usual_) / std::min<double>(steps, kUsualMemory);
  }

  // The fourth root, which is tuned, since the ratio is noisy and fades over the horizon.
  double factor() const {
    const double ratio = (recent_ + kShrinkage * usual_) / ((1 + kShrinkage) * usual_ + kTiny);
    return std::sqrt(std::sqrt(std::clamp(ratio, kLeastRatio, kMostRatio)));
  }

  void Transfer(Archive& archive) {
    archive(1, recent_)(2, usual_);
    archive.Require(recent_ >= 0 && usual_ >= 0 && std::max(recent_, usual_) <= 2 * kLargestValue,
                    "the volatility is invalid");
  }

 private:
  // All tuned.
  static constexpr double kRecentMemory = 12;  // In steps.
  static constexpr double kUsualMemory = 512;
  static constexpr double kLargestError = 30;  // In usual ones.
  static constexpr double kShrinkage = 0.1;    // Of the ratio towards 1.
  static constexpr double kLeastRatio = 0.09;
  static constexpr double kMostRatio = 100;

  double recent_ = 0;
  double usual_ = 0;
};

}  // namespace takens
