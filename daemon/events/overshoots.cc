#include "events/overshoots.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "archive/archive.h"
#include "numerics/vectors.h"
#include "series/table.h"

namespace takens {
namespace {

constexpr size_t kMostSlots = 512;  // Four horizons or more, where a duration chose the step.

}  // namespace

void Overshoots::EndSlot(double value) {
  const double peak = std::exchange(peak_, -HUGE_VAL);
  if (!std::isinf(peak)) Add(peak - value);
}

void Overshoots::Add(double size) {
  if (sizes_.size() == kMostSlots) sizes_.erase(sizes_.begin());
  sizes_.push_back(std::max(size, 0.0));
}

void Overshoots::WriteStretch(size_t path, size_t paths, std::span<double> out) const {
  size_t slot = path * sizes_.size() / paths;
  for (double& size : out) {
    size = sizes_[slot];
    if (++slot == sizes_.size()) slot = 0;
  }
}

double Overshoots::largest() const { return empty() ? 0 : numerics::Extremes(sizes_).second; }

double Overshoots::mean() const {
  return empty() ? 0 : std::reduce(sizes_.begin(), sizes_.end()) / static_cast<double>(sizes_.size());
}

void Overshoots::Transfer(Archive& archive) {
  archive(1, peak_)(2, sizes_);
  const auto sound = [](double size) { return size >= 0 && size <= 2 * kLargestValue; };
  archive.Require(peak_ <= kLargestValue && sizes_.size() <= kMostSlots && std::ranges::all_of(sizes_, sound),
                  "an overshoot is out of range");
}

}  // namespace takens
