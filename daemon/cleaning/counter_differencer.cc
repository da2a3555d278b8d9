#include "cleaning/counter_differencer.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "series/history.h"

namespace takens {

std::optional<double> CounterDifferencer::Increment(uint64_t index, double reading, double expected) const {
  std::optional<double> best;
  for (const std::optional<Base>& base : {trusted_, other_}) {
    if (!base || reading < base->reading) continue;
    const double steps = std::max(static_cast<double>(index - base->index), 1.0);
    const double increment = std::min((reading - base->reading) / steps, kLargestValue);
    if (!best || std::abs(increment - expected) < std::abs(*best - expected)) best = increment;
  }
  return best;
}

void CounterDifferencer::Trust(uint64_t index, double reading) {
  trusted_ = {index, reading};
  other_.reset();
  unread_ = 0;
}

void CounterDifferencer::Suspect(uint64_t index, double reading) { other_ = {index, reading}; }

void CounterDifferencer::Restart(uint64_t index, double reading) {
  other_ = trusted_;
  trusted_ = {index, reading};
  unread_ = 0;
}

void CounterDifferencer::Renumber(uint64_t by) {
  if (trusted_) trusted_->index += by;
  other_.reset();
}

void CounterDifferencer::Base::Transfer(Archive& archive) {
  archive(1, index)(2, reading);
  archive.Require(std::abs(reading) <= kLargestValue, "a counter's reading is out of range");
}

void CounterDifferencer::Transfer(Archive& archive) {
  archive(1, trusted_)(2, other_)(3, unread_);
  archive.Require(std::abs(unread_) <= kLargestValue * kLargestValue, "a counter's level is out of range");
}

}  // namespace takens
