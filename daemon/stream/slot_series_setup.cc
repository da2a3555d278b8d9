#include <algorithm>
#include <cmath>

#include "archive/archive.h"
#include "stream/slot_series.h"

// Changes to a series as a whole. slot_series.cc adds values to it.

namespace takens {
namespace {

int64_t StepsOr(const Extent& extent, std::optional<int64_t> step_ns, const Extent& fallback) {
  return extent.is_duration() && !step_ns ? fallback.steps : extent.StepsOf(step_ns.value_or(1));
}

}  // namespace

SeriesShape::SeriesShape(const StreamSettings& settings, std::optional<int64_t> step_ns)
    : counter(settings.counter) {
  const StreamSettings defaults;
  const int64_t horizon = std::min(StepsOr(settings.horizon, step_ns, defaults.horizon), kMaxHorizonSteps);
  options = {static_cast<int>(horizon), settings.levels, settings.learning, counter};
  capacity = std::clamp(StepsOr(settings.history, step_ns, defaults.history), kMinHistoryHorizons * horizon,
                        kMaxHistorySteps);
}

SlotSeries::SlotSeries(const SeriesShape& shape)
    : forecaster_(shape.options, History(shape.capacity)), counter_(shape.counter) {}

void SlotSeries::Reshape(const SeriesShape& shape) {
  const bool same_models = shape.counter == counter_ && shape.options == forecaster_.options();
  if (same_models && shape.capacity == history().capacity()) return;
  ApplyLate();
  if (same_models) {
    History resized = history();
    resized.SetCapacity(shape.capacity);
    return forecaster_.ReplaceHistory(std::move(resized));
  }
  if (shape.counter == counter_) return Restart(shape, SlotList(history()));
  odometer_ = {};
  if (shape.counter && readings_ > 0) odometer_.Trust(history().end() - 1 - gap_, latest_);
  Restart(shape, shape.counter ? ToIncrements(history()) : ToReadings(history(), latest_));
}

void SlotSeries::Restart(const SeriesShape& shape, const SlotList& slots) {
  const uint64_t end = history().end();
  forecaster_ = Forecaster(shape.options, slots.ToHistory(shape.capacity, end));
  counter_ = shape.counter;
  odometer_.Renumber(history().end() - end);
  ++generation_;
  Survey();
  // The change may have left no slot to forecast from.
  if (readings_ == 0) odometer_ = {};
}

void SlotSeries::Deepen(const SlotList& slots) {
  const uint64_t end = history().end();
  forecaster_.ReplaceHistory(slots.ToHistory(history().capacity(), end));
  odometer_.Renumber(history().end() - end);
  Survey();
}

void SlotSeries::ContinueFrom(const SlotSeries& other, const SlotList& slots, uint64_t ahead,
                              uint64_t behind) {
  forecaster_ =
      Forecaster(forecaster_.options(), slots.ToHistory(history().capacity(), history().end() + ahead));
  odometer_ = other.odometer_;
  odometer_.Renumber(history().end() - behind - other.history().end());
  latest_ = other.latest_;
  ++generation_;
  Survey();
}

// Brings what is kept beside the history into line with it.
void SlotSeries::Survey() {
  const std::span<const Slot> slots = history().slots();
  late_.clear();
  screen_ = GlitchScreen(history());
  readings_ = std::ranges::count(slots, Slot::kObserved);
  gap_ = std::find(slots.rbegin(), slots.rend(), Slot::kObserved) - slots.rbegin();
}

void SlotSeries::ReviewOpening(StreamCounters& counters) {
  const std::vector<uint64_t> glitches = FindEarlyGlitches(history());
  if (glitches.empty()) return;
  SlotList slots(history());
  for (uint64_t index : glitches) {
    Slot& slot = slots.slots[index - history().first()];
    counters.glitches += slot == Slot::kObserved ? 1 : 0;
    slot = Slot::kMissing;
  }
  slots.FillShortGaps();
  forecaster_ = Forecaster(forecaster_.options(), slots.ToHistory(history().capacity(), history().end()));
  ++generation_;
  screen_ = GlitchScreen(history());
}

void SlotSeries::Transfer(Archive& archive) {
  History loaded;
  archive(archive.loading() ? loaded : const_cast<History&>(history()));
  archive(screen_, odometer_, late_, latest_, readings_, gap_, unsettled_);
  if (!archive.loading()) return;
  archive.Require(loaded.capacity() == history().capacity() && std::abs(latest_) <= kLargestValue &&
                      gap_ < (1ULL << 62) && (readings_ == 0 || loaded.size() > 0),
                  "the series disagrees with its settings");
  forecaster_ = Forecaster(forecaster_.options(), std::move(loaded));
}

}  // namespace takens
