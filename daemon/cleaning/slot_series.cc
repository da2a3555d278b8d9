#include "cleaning/slot_series.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "archive/archive.h"

namespace takens {
namespace {

constexpr uint64_t kOpeningReadings = 16;
constexpr uint32_t kShortGapRecovery = 2;
constexpr uint32_t kLongGapRecovery = 32;
constexpr size_t kMostLateWaiting = 256;

double Storable(double value) { return std::clamp(value, -kLargestValue, kLargestValue); }

}  // namespace

void SlotSeries::Push(double value, Slot slot) {
  history_.Append(value, slot);
  if (!counter_ && !wrap_) {
    floor_.Follow(history_);
    ceiling_.Follow(history_);
  }
  listener_->OnAppend();
}

void SlotSeries::PushMissing(uint64_t count) {
  history_.AppendMissing(count);
  listener_->OnGap(count);
}

void SlotSeries::Revise(uint64_t index, double value, Slot slot) {
  history_.Revise(index, value, slot);
  if (slot == Slot::kObserved && (value < floor().value_or(value) || value > ceiling().value_or(value)))
    SearchForBounds();
  listener_->OnRevision(value);
}

void SlotSeries::SearchForBounds() {
  floor_ = LearnedBound(LearnedBound::Side::kFloor);
  ceiling_ = LearnedBound(LearnedBound::Side::kCeiling);
  if (counter_ || wrap_) return;
  floor_.Search(history_);
  ceiling_.Search(history_);
}

// The reading as the history would keep it.
double SlotSeries::Near(double reading, double reference) const {
  return wrap_ ? Storable(Unwrapped(reading, reference, *wrap_)) : reading;
}

double SlotSeries::NearSlot(double reading, uint64_t back) const {
  if (!wrap_) return reading;
  const auto values = history_.values();
  const auto known = std::find_if_not(values.rbegin() + std::min<uint64_t>(back, values.size()),
                                      values.rend(), [](double value) { return std::isnan(value); });
  return Near(reading, known != values.rend() ? *known : listener_->Expected());
}

Observation SlotSeries::Append(double reading, StreamCounters& counters) {
  if (!late_.empty()) ApplyLate();
  const uint64_t index = history_.end();
  const double expected = listener_->Expected();
  Observation observation{.reading = reading,
                          .expected = counter_ ? differencer_.level() + expected : expected,
                          .comparable = unsettled_ == 0 && readings_ >= kOpeningReadings};
  double value = Near(reading, expected);
  if (wrap_) {
    observation.reading = reading = Wrapped(reading);
    observation.expected = Near(expected, reading);
  }
  if (counter_) {
    const std::optional<double> increment = differencer_.Increment(index, reading, expected);
    if (!increment) {
      observation.comparable = false;
      const bool first = !differencer_.started();
      if (!first && reading < 0 && differencer_.level() >= 0) {
        observation.verdict = GlitchScreen::Verdict::kCode;
        AppendStandIn();
        differencer_.Suspect(index, reading);
        return observation;
      }
      counters.counter_resets += first ? 0 : 1;
      first ? resets_.NoteReading(history_, reading) : resets_.NoteReset(history_, reading);
      Push(StandIn(), Slot::kFilled);
      differencer_.Restart(index, reading);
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
    if (counter_) differencer_.Suspect(index, reading);
    return observation;
  }
  if (observation.verdict != GlitchScreen::Verdict::kOrdinary) Release();
  if (gap_ > 0) MendGap(value, expected);
  if (counter_) resets_.NoteReading(history_, reading);
  Push(value, Slot::kObserved);
  if (counter_) differencer_.Trust(index, reading);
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
  PushMissing(count);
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
  return Storable(std::clamp(listener_->Expected(), screen_.low() - reach, screen_.high() + reach));
}

void SlotSeries::AppendStandIn() {
  if (readings_ == 0 || gap_ >= kLongestFill) {
    PushMissing(1);
    unsettled_ = kLongGapRecovery;
  } else {
    const double value = StandIn();
    Push(value, Slot::kFilled);
    if (counter_) differencer_.Extrapolate(std::max(value, 0.0));
  }
  ++gap_;
}

void SlotSeries::MendGap(double value, double expected) {
  size_t fills = 0;
  while (fills < std::min<uint64_t>(gap_, history_.size()) &&
         history_.slots().rbegin()[fills] == Slot::kFilled)
    ++fills;
  for (size_t back = 0; back < fills; ++back) {
    const double share = static_cast<double>(fills - back) / static_cast<double>(fills + 1);
    const double mended = counter_ ? value : history_.values().rbegin()[back] + share * (value - expected);
    Revise(history_.end() - 1 - back, Storable(mended), Slot::kFilled);
  }
  gap_ = 0;
}

Observation SlotSeries::Peek(double reading) const {
  const double expected = listener_->Expected();
  const std::optional<double> value =
      counter_ ? differencer_.Increment(history_.end(), reading, expected) : Near(reading, expected);
  return {.reading = reading,
          .expected = counter_ ? differencer_.level() + expected : Near(expected, reading),
          .verdict = value ? screen_.Peek(history_.end(), *value) : GlitchScreen::Verdict::kOrdinary};
}

void SlotSeries::Rewrite(std::span<const PastReading> readings, StreamCounters& counters) {
  ApplyLate();
  std::optional<PastReading> before;
  for (const PastReading& reading : readings) {
    if (reading.back >= history_.size() || std::isnan(reading.value)) continue;
    const uint64_t index = history_.end() - 1 - reading.back;
    double value = NearSlot(reading.value, reading.back);
    if (counter_) {
      const std::optional<PastReading> base = std::exchange(before, reading);
      if (!base || value < base->value) continue;
      value = Storable((value - base->value) / static_cast<double>(base->back - reading.back));
    }
    const GlitchScreen::Verdict verdict = screen_.Judge(index, value, counters.glitches);
    if (GlitchScreen::HoldsBack(verdict)) continue;
    if (verdict != GlitchScreen::Verdict::kOrdinary) Release();
    readings_ += history_.slots().rbegin()[reading.back] == Slot::kObserved ? 0 : 1;
    Revise(index, value, Slot::kObserved);
    if (reading.back > gap_) continue;
    gap_ = reading.back;
    latest_ = Wrapped(reading.value);
    if (counter_) differencer_.Trust(index, reading.value);
  }
}

void SlotSeries::Release() {
  for (const auto& held : screen_.released()) Revise(held.index, held.value, Slot::kObserved);
  readings_ += screen_.released().size();
}

// The slot's value once the late readings are in, or NaN if it has not been observed.
double SlotSeries::ObservedAt(uint64_t back) const {
  if (back >= history_.size()) return NAN;
  const auto waiting =
      std::ranges::find(late_.rbegin(), late_.rend(), history_.end() - 1 - back, &GlitchScreen::Held::index);
  if (waiting != late_.rend()) return waiting->value;
  return history_.slots().rbegin()[back] == Slot::kObserved ? history_.values().rbegin()[back] : NAN;
}

double SlotSeries::ReadingAt(uint64_t back) const { return counter_ ? NAN : ObservedAt(back); }

LateFit SlotSeries::PlaceLate(uint64_t back, double reading, bool completes) {
  if (std::isnan(reading)) return LateFit::kSame;
  if (back >= history_.size()) return LateFit::kGone;
  reading = NearSlot(reading, back);
  if (const double known = ObservedAt(back); !std::isnan(known) && !completes)
    return known == reading ? LateFit::kSame : LateFit::kConflict;
  // The readings on either side have already told what a counter did in this slot.
  if (counter_) return LateFit::kPlaced;
  if (screen_.IsFarOut(reading)) return LateFit::kConflict;
  if (late_.size() >= kMostLateWaiting) ApplyLate();
  late_.push_back({history_.end() - 1 - back, reading});
  return LateFit::kPlaced;
}

void SlotSeries::HoldSince(uint64_t back, double reading) {
  reading = NearSlot(reading, back);
  // The slots to come will bring such a reading anyway.
  if (counter_ || std::isnan(reading) || screen_.IsFarOut(reading)) return;
  if (late_.size() >= kMostLateWaiting) ApplyLate();
  const uint64_t count = std::min<uint64_t>({back + 1, history_.size(), kMostLateWaiting});
  for (uint64_t i = count; i > 0; --i) late_.push_back({history_.end() - i, reading});
}

void SlotSeries::ApplyLate() {
  for (const auto& late : late_) Revise(late.index, late.value, Slot::kObserved);
  late_.clear();
}

void SlotSeries::SetCapacity(size_t capacity) {
  ApplyLate();
  history_.SetCapacity(capacity);
  listener_->OnResize();
}

void SlotSeries::Reshape(size_t capacity, bool counter) {
  ApplyLate();
  if (counter == std::exchange(counter_, counter)) return Restart(SlotList(history_), capacity);
  differencer_ = {};
  resets_ = {};
  if (counter && readings_ > 0) differencer_.Trust(history_.end() - 1 - gap_, latest_);
  Restart(counter ? ToIncrements(history_) : ToReadings(history_, latest_), capacity);
}

void SlotSeries::Rewrap(std::optional<double> wrap) {
  ApplyLate();
  SlotList list(history_);
  for (double& value : list.values) value = Wrapped(value);
  wrap_ = wrap;
  if (wrap) list.Unwrap(*wrap);
  Restart(list, history_.capacity());
}

void SlotSeries::Restart(const SlotList& slots, size_t capacity) {
  Replace(slots, capacity, history_.end());
  // The change may have left no slot to forecast from.
  if (readings_ == 0) differencer_ = {};
  listener_->OnRestart();
}

void SlotSeries::Deepen(const SlotList& slots) {
  Replace(slots, history_.capacity(), history_.end());
  listener_->OnResize();
}

void SlotSeries::ContinueFrom(const SlotSeries& other, const SlotList& slots, uint64_t ahead,
                              uint64_t behind) {
  Replace(slots, history_.capacity(), history_.end() + ahead);
  differencer_ = other.differencer_;
  differencer_.Renumber(history_.end() - behind - other.history_.end());
  latest_ = other.latest_;
  listener_->OnRestart();
}

// Brings what is kept beside the history into line with it.
void SlotSeries::Replace(const SlotList& list, size_t capacity, uint64_t end) {
  const uint64_t old_end = history_.end();
  History replacement = list.ToHistory(capacity, end);
  const uint64_t shift = replacement.end() - end;
  history_.ReplaceSlots(std::move(replacement), shift);
  differencer_.Renumber(history_.end() - old_end);
  late_.clear();
  screen_ = GlitchScreen(history_);
  SearchForBounds();
  const std::span<const Slot> slots = history_.slots();
  readings_ = history_.CountObserved();
  gap_ = std::find(slots.rbegin(), slots.rend(), Slot::kObserved) - slots.rbegin();
}

void SlotSeries::ReviewOpening(StreamCounters& counters) {
  const std::vector<uint64_t> glitches = FindEarlyGlitches(history_);
  if (glitches.empty()) return;
  SlotList list(history_);
  for (uint64_t index : glitches) {
    Slot& slot = list.slots[index - history_.first()];
    counters.glitches += slot == Slot::kObserved ? 1 : 0;
    slot = Slot::kMissing;
  }
  list.FillShortGaps();
  history_.ReplaceSlots(list.ToHistory(history_.capacity(), history_.end()), 0);
  screen_ = GlitchScreen(history_);
  listener_->OnRestart();
}

void SlotSeries::Transfer(Archive& archive) {
  archive(1, history_)(2, screen_)(3, differencer_)(4, late_)(5, latest_)(6, readings_)(7, gap_)(
      8, unsettled_)(9, resets_)(10, circle_)(11, floor_)(12, ceiling_);
  archive.Require(
      std::abs(latest_) <= kLargestValue && gap_ < (1ULL << 62) && (readings_ == 0 || history_.size() > 0),
      "the series disagrees with its history");
}

}  // namespace takens
