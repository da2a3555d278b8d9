#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "stream/gatherer.h"
#include "stream/opening.h"
#include "stream/rate_watch.h"
#include "stream/slot_clock.h"
#include "stream/slot_sink.h"

namespace takens {

// A leap of more slots than this is a clock being set, not a gap.
inline constexpr int64_t kLongestGap = 1'000'000;

// Turns samples with any stamps, in any order, into evenly spaced slots.
//
// The first few samples wait until they show the sensor's cadence. After that a stamp near the newest is
// believed at once. One far from it waits as a stranger: if the next samples follow it, there was a gap or
// the clock jumped, and if they do not, it was stray.
class TimeGrid {
 public:
  explicit TimeGrid(const GridRules& rules) : rules_(rules) {}

  // When the samples that follow arrived, if known. Time that has really passed vouches for a gap.
  void SetArrival(std::optional<int64_t> arrival_ns) { arrival_ns_ = arrival_ns; }
  void Add(TimedValue sample, SlotSink& sink);
  void AddUntimed(double value, SlotSink& sink);
  // Makes what it can of the samples that wait for a cadence.
  void Settle(SlotSink& sink);
  // No sample will come to confirm a gap, so any but an outlandish one is believed.
  void Finish(SlotSink& sink);
  void Configure(const GridRules& rules, SlotSink& sink);

  // Under `hold`, closes the slots that have passed with no sample.
  void Tick(int64_t now_ns, SlotSink& sink);
  std::optional<int64_t> next_tick_ns() const;

  // For a backfill. Starts a grid whose latest slot holds `newest`, or moves one on to it.
  void StartAt(TimedValue newest, const Cadence& cadence, SlotSink& sink);
  void MoveTo(TimedValue newest);

  // Absent until the samples have shown a cadence.
  const std::optional<SlotClock>& clock() const { return clock_; }
  std::optional<int64_t> step_ns() const;
  // As planned, whatever the sensor's clock has done since.
  std::optional<int64_t> planned_step_ns() const { return clock_ ? clock_->plan().step_ns : rules_.step_ns; }
  // How often samples are to be expected.
  std::optional<double> interval_ns() const;
  const GridRules& rules() const { return rules_; }
  const std::vector<TimedValue>& opening() const { return opening_; }
  // How far the stamp of a sample that is waiting as a stranger lies from the newest.
  std::optional<double> doubted_leap_ns() const;
  // Counts the samples that were neither repeats, late nor stray. It is not saved.
  uint64_t accepted() const { return accepted_; }

  void Transfer(Archive& archive);

 private:
  double PatienceNs() const;
  double WaitedNs() const;
  void Accept(TimedValue sample, SlotSink& sink);
  void Put(TimedValue sample, bool newest, SlotSink& sink);
  void AddBehind(TimedValue sample, SlotSink& sink);
  bool ClockRestarted(TimedValue sample) const;
  bool SlotsHideSamples() const;
  void Doubt(TimedValue sample, SlotSink& sink);
  void WeighResend(SlotSink& sink);
  bool LatestSlotIsKnown(std::span<const TimedValue> samples, SlotSink& sink) const;
  void BelieveStrangers(SlotSink& sink);
  void DropStrangers(SlotSink& sink);
  void Jump(int64_t time_ns, SlotSink& sink);
  void FollowRate(int64_t time_ns, SlotSink& sink);
  void Replan(int64_t time_ns, bool by_sensor, SlotSink& sink);
  void CloseSlots(int64_t count, SlotSink& sink);

  GridRules rules_;
  std::vector<TimedValue> opening_;
  std::optional<SlotClock> clock_;
  RateWatch rate_;
  Gatherer gatherer_;
  TimedValue newest_;
  std::vector<TimedValue> strangers_;
  std::optional<int64_t> strangers_arrival_ns_;  // Of the first. It is not saved.
  std::optional<int64_t> arrival_ns_;
  std::optional<int64_t> newest_arrival_ns_;
  uint64_t accepted_ = 0;
};

}  // namespace takens
