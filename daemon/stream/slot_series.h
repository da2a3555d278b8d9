#pragma once

#include <cstdint>
#include <vector>

#include "forecast/forecaster.h"
#include "stream/glitch_screen.h"
#include "stream/odometer.h"
#include "stream/resample.h"
#include "stream/slot_sink.h"

namespace takens {

// What a SlotSeries needs of the settings, in steps.
struct SeriesShape {
  // A duration needs a step. Until there is one, the default number of steps stands in for it.
  SeriesShape(const StreamSettings& settings, std::optional<int64_t> step_ns);

  ForecastOptions options;
  size_t capacity;
  bool counter;
};

// What became of one reading.
struct Observation {
  double reading = 0;
  double expected = 0;  // The forecast of it.
  GlitchScreen::Verdict verdict = GlitchScreen::Verdict::kOrdinary;
  bool comparable = false;  // The forecast had unbroken readings to go on.

  bool held_back() const {
    return verdict == GlitchScreen::Verdict::kSuspect || verdict == GlitchScreen::Verdict::kCode;
  }
};

// The values of a grid's slots on their way to the Forecaster: a counter is differenced, glitches are held
// back, and short gaps are filled. A fill is first a forecast, so that it owes nothing to the future, and
// is bent towards the reading that ends the gap when that comes.
class SlotSeries {
 public:
  explicit SlotSeries(const SeriesShape& shape);

  Observation Append(double reading, StreamCounters& counters);
  void AppendEmpty(uint64_t count);
  // One missing slot, which no delay vector spans.
  void AppendBreak();
  // These take effect with the next slot, so that a forecast depends on its origin and not on batching.
  LateFit PlaceLate(uint64_t back, double reading, bool may_fill);
  void HoldSince(uint64_t back, double reading);

  // Keeps the models if the options and the meaning of the values stay.
  void Reshape(const SeriesShape& shape);
  // Starts untrained on these slots, which end at the present origin or later.
  void Restart(const SeriesShape& shape, const SlotList& slots);
  // Takes a history with more beneath it, and keeps the models.
  void Deepen(const SlotList& slots);
  // Starts untrained on slots that end `ahead` of the present origin, and `behind` slots after `other`, whose
  // latest reading becomes this one's.
  void ContinueFrom(const SlotSeries& other, const SlotList& slots, uint64_t ahead, uint64_t behind);
  void ApplyLate();

  Forecaster& forecaster() { return forecaster_; }
  const Forecaster& forecaster() const { return forecaster_; }
  const History& history() const { return forecaster_.history(); }
  int horizon() const { return forecaster_.options().horizon; }
  bool counter() const { return counter_; }
  // Changes whenever the Forecaster is replaced by an untrained one. It is not saved.
  uint32_t generation() const { return generation_; }
  uint64_t readings() const { return readings_; }
  // Slots since the latest trusted reading.
  uint64_t gap() const { return gap_; }
  // The latest trusted reading, or where a counter is thought to stand.
  double level() const { return counter_ ? odometer_.level() : latest_; }
  const GlitchScreen& screen() const { return screen_; }

  // Leaves out what the Forecaster has learned. Loading keeps the present options.
  void Transfer(Archive& archive);

 private:
  double StandIn() const;
  void AppendStandIn();
  void MendGap(double value, double expected);
  void ReviewOpening(StreamCounters& counters);
  void Survey();

  Forecaster forecaster_;
  bool counter_;
  GlitchScreen screen_;
  Odometer odometer_;
  std::vector<GlitchScreen::Held> late_;
  double latest_ = 0;
  uint64_t readings_ = 0;
  uint64_t gap_ = 0;
  uint32_t unsettled_ = 0;  // Readings still to come before forecasts have recovered from a gap.
  uint32_t generation_ = 0;
};

}  // namespace takens
