#include "cleaning/resample.h"

#include <algorithm>
#include <cmath>

#include "grid/gatherer.h"

namespace takens {
namespace {

constexpr double kPositionSlack = 1e-6;

struct SlotValue {
  double value = NAN;
  Slot slot = Slot::kMissing;
};

// Positions count the old slots from the oldest kept.
SlotValue GatherSpan(const History& history, double from, double to, Aggregate aggregate) {
  const auto bound = [&](double position) {
    return static_cast<size_t>(
        std::clamp(std::ceil(position - kPositionSlack), 0.0, static_cast<double>(history.size())));
  };
  Gatherer gatherer;
  Slot slot = Slot::kMissing;
  for (size_t i = bound(from); i < bound(to); ++i) {
    gatherer.Add(history.values()[i]);
    slot = std::min(slot, history.slots()[i]);
  }
  return {gatherer.Value(aggregate), slot};
}

SlotValue Interpolate(const History& history, double position, double width) {
  const auto last = static_cast<double>(history.size() - 1);
  if (position > last + 2 || position < -width / 2) return {};
  const double inside = std::clamp(position, 0.0, last);
  const auto nearest = static_cast<size_t>(std::lround(inside));
  const double offset = inside - static_cast<double>(nearest);
  double value = history.values()[nearest];
  if (std::abs(offset) > kPositionSlack) {
    value += std::abs(offset) * (history.values()[offset > 0 ? nearest + 1 : nearest - 1] - value);
  }
  if (std::isnan(value)) return {};
  const bool holds_reading = history.slots()[nearest] == Slot::kObserved &&
                             std::abs(position - static_cast<double>(nearest)) <= width / 2;
  return {value, holds_reading ? Slot::kObserved : Slot::kFilled};
}

}  // namespace

SlotList Resample(const History& history, const Regridding& regridding, Aggregate aggregate, bool increments,
                  size_t most) {
  SlotList list;
  if (history.size() == 0) return list;
  const double width = regridding.new_step_ns / regridding.old_step_ns;
  const double latest =
      static_cast<double>(history.size() - 1) + regridding.shift_ns / regridding.old_step_ns;
  const double reach = std::max(std::floor(latest / width + kPositionSlack),
                                std::round(regridding.reach_ns / regridding.new_step_ns)) +
                       1;
  const bool spans = (regridding.gathered || increments) && width >= 1.5;
  for (auto back = static_cast<size_t>(std::clamp(reach, 0.0, static_cast<double>(most))); back-- > 0;) {
    const double position = latest - static_cast<double>(back) * width;
    // An increment at an instant is what was counted up to it.
    const double from = regridding.gathered ? position : position + 1 - width;
    const SlotValue found =
        spans ? GatherSpan(history, from, from + width, increments ? Aggregate::kMean : aggregate)
              : Interpolate(history, position, width);
    list.Add(found.value * (increments ? width : 1), found.slot);
  }
  return list;
}

SlotList ToIncrements(const History& readings) {
  SlotList list;
  for (size_t i = 1; i < readings.size(); ++i) {
    const double increment = readings.values()[i] - readings.values()[i - 1];
    list.Add(increment >= 0 ? increment : NAN, std::max(readings.slots()[i], readings.slots()[i - 1]));
  }
  list.FillShortGaps();
  return list;
}

SlotList ToReadings(const History& increments, double latest) {
  SlotList list(increments);
  for (size_t i = list.values.size(); i-- > 0;) {
    const double increment = list.values[i];
    list.values[i] = std::clamp(latest, -kLargestValue, kLargestValue);
    if (!std::isnan(increment)) latest -= increment;
  }
  return list;
}

}  // namespace takens
