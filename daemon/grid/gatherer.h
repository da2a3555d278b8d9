#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "archive/archive.h"
#include "series/circle.h"
#include "series/table.h"
#include "settings/settings.h"

namespace takens {

// Whether a value is fit for a history, or is the NaN that stands for none.
inline bool IsReadingOrNone(double value) { return !(std::abs(value) > kLargestValue); }

// Combines the readings that fall in one slot.
class Gatherer {
 public:
  // Ignores NaN. The value stands for `count` readings.
  void Add(double value, bool newest = true, uint64_t count = 1) {
    if (std::isnan(value) || count == 0) return;
    if (count_ == 0) first_ = least_ = most_ = last_ = value;
    count_ += count;
    sum_ += static_cast<double>(count) * (value - first_);
    squares_ += static_cast<double>(count) * value * value;
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
    if (newest) last_ = value;
  }

  // The same for values that may go round. Each is taken on the turn that is nearest to the mean so far.
  void AddAround(std::optional<double> wrap, double value, bool newest = true, uint64_t count = 1) {
    Add(wrap && !empty() ? Unwrapped(value, Combined(Aggregate::kMean), *wrap) : value, newest, count);
  }

  bool empty() const { return count_ == 0; }
  uint64_t count() const { return count_; }
  double least() const { return least_; }
  double most() const { return most_; }
  double last() const { return last_; }
  // NaN while it is empty.
  double Value(Aggregate aggregate) const { return empty() ? NAN : Combined(aggregate); }

  void Transfer(Archive& archive) {
    archive(1, count_)(2, first_)(3, sum_)(4, squares_)(5, least_)(6, most_)(7, last_);
    archive.Require(least_ >= -kLargestValue && most_ <= kLargestValue && least_ <= last_ && last_ <= most_ &&
                        least_ <= first_ && first_ <= most_ && std::isfinite(sum_) && squares_ >= 0,
                    "the open slot is out of range");
  }

 private:
  double Combined(Aggregate aggregate) const {
    const auto count = static_cast<double>(count_);
    switch (aggregate) {
      case Aggregate::kMean:
        return std::clamp(first_ + sum_ / count, least_, most_);
      case Aggregate::kRms:
        return std::min(std::sqrt(squares_ / count), kLargestValue);
      case Aggregate::kMin:
        return least_;
      case Aggregate::kMax:
        return most_;
      case Aggregate::kLast:
        break;
    }
    return last_;
  }

  uint64_t count_ = 0;
  double first_ = 0;
  double sum_ = 0;  // About the first, so that a constant's mean is exact.
  double squares_ = 0;
  double least_ = 0;
  double most_ = 0;
  double last_ = 0;
};

}  // namespace takens
