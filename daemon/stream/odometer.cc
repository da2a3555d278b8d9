#include "stream/odometer.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "models/history.h"

namespace takens {

std::optional<double> Odometer::Increment(uint64_t index, double reading, double expected) const {
  std::optional<double> best;
  for (const std::optional<Base>& base : {trusted_, other_}) {
    if (!base || reading < base->reading) continue;
    const double steps = std::max(static_cast<double>(index - base->index), 1.0);
    const double increment = std::min((reading - base->reading) / steps, kLargestValue);
    if (!best || std::abs(increment - expected) < std::abs(*best - expected)) best = increment;
  }
  return best;
}

void Odometer::Trust(uint64_t index, double reading) {
  trusted_ = {index, reading};
  other_.reset();
  unread_ = 0;
}

void Odometer::Doubt(uint64_t index, double reading) { other_ = {index, reading}; }

void Odometer::Restart(uint64_t index, double reading) {
  other_ = trusted_;
  trusted_ = {index, reading};
  unread_ = 0;
}

void Odometer::Renumber(uint64_t by) {
  if (trusted_) trusted_->index += by;
  other_.reset();
}

void Odometer::Base::Transfer(Archive& archive) {
  archive(index, reading);
  archive.Require(std::abs(reading) <= kLargestValue, "a counter's reading is out of range");
}

void Odometer::Transfer(Archive& archive) {
  archive(trusted_, other_, unread_);
  archive.Require(std::abs(unread_) <= kLargestValue * kLargestValue, "a counter's level is out of range");
}

}  // namespace takens
