#include "stream/slot_series.h"

#include <algorithm>
#include <cmath>

#include "archive/archive.h"

// The way of a value. slot_series_setup.cc changes a series as a whole.

namespace takens {
namespace {

constexpr uint64_t kOpeningReadings = 16;
constexpr uint32_t kShortGapRecovery = 2;
constexpr uint32_t kLongGapRecovery = 32;
constexpr size_t kMostLateWaiting = 256;

double Storable(double value) { return std::clamp(value, -kLargestValue, kLargestValue); }

}  // namespace

Observation SlotSeries::Append(double reading, StreamCounters& counters) {
  if (!late_.empty()) ApplyLate();
  const uint64_t index = history().end();
  const double expected = forecaster_.Expected();
  Observation observation{.reading = reading,
                          .expected = counter_ ? odometer_.level() + expected : expected,
                          .comparable = unsettled_ == 0 && readings_ >= kOpeningReadings};
  double value = reading;
  if (counter_) {
    const std::optional<double> increment = odometer_.Increment(index, reading, expected);
    if (!increment) {
      observation.comparable = false;
      const bool first = !odometer_.started();
      if (!first && reading < 0 && odometer_.level() >= 0) {
        observation.verdict = GlitchScreen::Verdict::kCode;
        AppendStandIn();
        odometer_.Doubt(index, reading);
        return observation;
      }
      counters.counter_resets += first ? 0 : 1;
      forecaster_.Append(StandIn(), Slot::kFilled);
      odometer_.Restart(index, reading);
      gap_ = first ? 1 : 0;
      ++readings_;
      return observation;
    }
    value = *increment;
    observation.expected = reading - value + expected;
  }

  observation.verdict = screen_.Judge(index, value, counters.glitches);
  if (observation.held_back()) {
    AppendStandIn();
    if (counter_) odometer_.Doubt(index, reading);
    return observation;
  }
  if (observation.verdict != GlitchScreen::Verdict::kOrdinary) {
    for (const auto& held : screen_.released()) forecaster_.Revise(held.index, held.value, Slot::kObserved);
    readings_ += screen_.released().size();
  }
  if (gap_ > 0) MendGap(value, expected);
  forecaster_.Append(value, Slot::kObserved);
  if (counter_) odometer_.Trust(index, reading);
  latest_ = reading;
  if (unsettled_ > 0) --unsettled_;
  if (++readings_ == kOpeningReadings) ReviewOpening(counters);
  return observation;
}

void SlotSeries::AppendEmpty(uint64_t count) {
  if (!late_.empty()) ApplyLate();
  for (; count > 0 && gap_ < kLongestFill; --count) AppendStandIn();
  unsettled_ = std::max(unsettled_, count > 0 ? kLongGapRecovery : kShortGapRecovery);
  if (count == 0) return;
  forecaster_.AppendMissing(count);
  gap_ += count;
}

void SlotSeries::AppendBreak() {
  gap_ = std::max(gap_, kLongestFill);
  AppendEmpty(1);
}

// A forecast fed on its own output can run away.
double SlotSeries::StandIn() const {
  if (screen_.low() > screen_.high()) return 0;
  const double reach = screen_.range();
  return Storable(std::clamp(forecaster_.Expected(), screen_.low() - reach, screen_.high() + reach));
}

void SlotSeries::AppendStandIn() {
  if (readings_ == 0 || gap_ >= kLongestFill) {
    forecaster_.AppendMissing(1);
    unsettled_ = kLongGapRecovery;
  } else {
    const double value = StandIn();
    forecaster_.Append(value, Slot::kFilled);
    if (counter_) odometer_.Coast(std::max(value, 0.0));
  }
  ++gap_;
}

void SlotSeries::MendGap(double value, double expected) {
  const History& past = history();
  size_t fills = 0;
  while (fills < std::min<uint64_t>(gap_, past.size()) && past.slots().rbegin()[fills] == Slot::kFilled)
    ++fills;
  for (size_t back = 0; back < fills; ++back) {
    const double share = static_cast<double>(fills - back) / static_cast<double>(fills + 1);
    const double mended = counter_ ? value : past.values().rbegin()[back] + share * (value - expected);
    forecaster_.Revise(past.end() - 1 - back, Storable(mended), Slot::kFilled);
  }
  gap_ = 0;
}

LateFit SlotSeries::PlaceLate(uint64_t back, double reading, bool may_fill) {
  const History& past = history();
  if (std::isnan(reading)) return LateFit::kUseless;
  if (back >= past.size()) return LateFit::kConflict;
  const uint64_t index = past.end() - 1 - back;
  if (past.slots().rbegin()[back] == Slot::kObserved) {
    return past.values().rbegin()[back] == reading ? LateFit::kSame : LateFit::kConflict;
  }
  if (!may_fill) return LateFit::kConflict;
  // The readings on either side have already told what a counter did in this slot.
  if (counter_) return LateFit::kPlaced;
  if (screen_.IsFarOut(reading) || std::ranges::count(late_, index, &GlitchScreen::Held::index) > 0) {
    return LateFit::kUseless;
  }
  if (late_.size() >= kMostLateWaiting) ApplyLate();
  late_.push_back({index, reading});
  return LateFit::kPlaced;
}

void SlotSeries::HoldSince(uint64_t back, double reading) {
  // The slots to come will bring such a reading anyway.
  if (counter_ || std::isnan(reading) || screen_.IsFarOut(reading)) return;
  if (late_.size() >= kMostLateWaiting) ApplyLate();
  const uint64_t count = std::min<uint64_t>({back + 1, history().size(), kMostLateWaiting});
  for (uint64_t i = count; i > 0; --i) late_.push_back({history().end() - i, reading});
}

void SlotSeries::ApplyLate() {
  for (const auto& late : late_) forecaster_.Revise(late.index, late.value, Slot::kObserved);
  late_.clear();
}

}  // namespace takens
