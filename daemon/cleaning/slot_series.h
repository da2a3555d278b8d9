#pragma once

#include <cstdint>
#include <vector>

#include "cleaning/counter_differencer.h"
#include "cleaning/glitch_screen.h"
#include "cleaning/learned_bound.h"
#include "cleaning/resample.h"
#include "cleaning/reset_schedule.h"
#include "grid/slot_sink.h"
#include "series/circle.h"
#include "series/history_listener.h"
#include "series/stream_counters.h"

namespace takens {

// What became of one reading.
struct Observation {
  double reading = 0;
  double expected = 0;  // The forecast of it.
  GlitchScreen::Verdict verdict = GlitchScreen::Verdict::kOrdinary;
  bool comparable = false;  // The forecast had unbroken readings to go on.

  bool held_back() const { return GlitchScreen::HoldsBack(verdict); }
};

// Keeps a stream's history, and cleans the values on their way into it: a counter is differenced, angles are
// unwrapped, glitches are held back, and short gaps are filled. A fill is first a forecast, so that it owes
// nothing to the future, and is bent towards the reading that ends the gap when that comes.
class SlotSeries {
 public:
  // `listener` hears of each change to the history, but not of loading it.
  SlotSeries(size_t capacity, bool counter, HistoryListener& listener)
      : listener_(&listener), history_(capacity), counter_(counter) {}

  Observation Append(double reading, StreamCounters& counters);
  void AppendEmpty(uint64_t count);
  // One missing slot, which no delay vector spans.
  void AppendBreak();
  // These take effect with the next slot, so that a forecast depends on its origin and not on batching.
  LateFit PlaceLate(uint64_t back, double reading, bool completes);
  void HoldSince(uint64_t back, double reading);

  void ApplyLate();
  void Rewrite(std::span<const PastReading> readings, StreamCounters& counters);
  // As in SlotSink.
  double ReadingAt(uint64_t back) const;
  // What would become of the reading if it came next, and alone.
  Observation Peek(double reading) const;

  // These two resize the history.
  void SetCapacity(size_t capacity);
  void Deepen(const SlotList& slots);
  // These three restart it: as it is, but turned into increments or readings if need be;
  void Reshape(size_t capacity, bool counter);
  // on slots that end at the present origin or later;
  void Restart(const SlotList& slots, size_t capacity);
  // or on slots that end `ahead` of the origin and `behind` after `other`, whose latest reading becomes this
  // one's.
  void ContinueFrom(const SlotSeries& other, const SlotList& slots, uint64_t ahead, uint64_t behind);

  void SetTimeBase(const TimeBase& time_base) { history_.time_base = time_base; }
  void SetCivilCalendar(const CivilCalendar& civil) { history_.civil = civil; }

  // For a series that is new or just loaded. Rewrap restarts any other.
  void SetWrap(std::optional<double> wrap) { wrap_ = wrap; }
  void Rewrap(std::optional<double> wrap);
  // Each raw reading shows the range of values that go round.
  void NoteRange(double reading) {
    if (wrap_) circle_.Note(reading, *wrap_);
  }

  const History& history() const { return history_; }
  bool counter() const { return counter_; }
  std::optional<double> wrap() const { return wrap_; }
  // A value of the history or of a forecast, as the sensor would give it.
  double Wrapped(double value) const { return wrap_ ? circle_.Wrapped(value, *wrap_) : value; }
  // What the signal keeps returning to and never passes, if anything.
  std::optional<double> floor() const { return floor_.value(); }
  std::optional<double> ceiling() const { return ceiling_.value(); }
  uint64_t readings() const { return readings_; }
  // Slots since the latest trusted reading.
  uint64_t gap() const { return gap_; }
  // The latest trusted reading, or where a counter is thought to stand.
  double level() const { return counter_ ? differencer_.level() : latest_; }
  const GlitchScreen& screen() const { return screen_; }
  const ResetSchedule& resets() const { return resets_; }
  // From a series of older readings, unless it knows its own.
  void InheritResets(const SlotSeries& older) {
    if (!resets_.known() && older.resets_.known()) resets_ = older.resets_;
  }

  void Transfer(Archive& archive);

 private:
  void Push(double value, Slot slot);
  void PushMissing(uint64_t count);
  void Revise(uint64_t index, double value, Slot slot);
  void SearchForBounds();
  double Near(double reading, double reference) const;
  double NearSlot(double reading, uint64_t back) const;
  void Release();
  double ObservedAt(uint64_t back) const;
  double StandIn() const;
  void AppendStandIn();
  void MendGap(double value, double expected);
  void ReviewOpening(StreamCounters& counters);
  void Replace(const SlotList& list, size_t capacity, uint64_t end);

  HistoryListener* listener_;
  History history_;
  bool counter_;
  GlitchScreen screen_;
  CounterDifferencer differencer_;
  ResetSchedule resets_;
  std::optional<double> wrap_;
  Circle circle_;
  LearnedBound floor_{LearnedBound::Side::kFloor};
  LearnedBound ceiling_{LearnedBound::Side::kCeiling};
  std::vector<GlitchScreen::Held> late_;
  double latest_ = 0;
  uint64_t readings_ = 0;
  uint64_t gap_ = 0;
  uint32_t unsettled_ = 0;  // Readings still to come before forecasts have recovered from a gap.
};

}  // namespace takens
