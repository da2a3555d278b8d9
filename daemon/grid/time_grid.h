#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "grid/gatherer.h"
#include "grid/leap_watch.h"
#include "grid/rate_watch.h"

namespace takens {

// Turns samples with any stamps, in any order, into evenly spaced slots.
class TimeGrid {
 public:
  enum class State : uint8_t {
    kUntimed,        // No sample has had a time, and each value is a slot.
    kOpening,        // The first samples with times wait until they show the sensor's cadence.
    kOpeningOnGrid,  // They still wait, but a backfill has shown it. The next sample or tick places them.
    kRunning,        // A stamp near the newest is believed at once.
    kLeapPending,    // Likewise, while samples far from it wait to be confirmed.
  };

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

  State state() const {
    if (!opening_.empty()) return clock_ ? State::kOpeningOnGrid : State::kOpening;
    return !clock_ ? State::kUntimed : leaps_.empty() ? State::kRunning : State::kLeapPending;
  }
  // Absent until the samples have shown a cadence.
  const std::optional<SlotClock>& clock() const { return clock_; }
  std::optional<int64_t> step_ns() const;
  // As planned, whatever the sensor's clock has done since.
  std::optional<int64_t> planned_step_ns() const { return clock_ ? clock_->plan().step_ns : rules_.step_ns; }
  // How often samples are to be expected.
  std::optional<double> interval_ns() const;
  const GridRules& rules() const { return rules_; }
  const std::vector<TimedValue>& opening() const { return opening_; }
  std::optional<double> pending_leap_ns() const { return leaps_.LeapNs(newest_); }
  // Counts the samples that were neither repeats, late nor stray. It is not saved.
  uint64_t accepted() const { return accepted_; }

  void Transfer(Archive& archive);

 private:
  double NearNs() const;
  LeapWatch::Context context() const;
  double WaitedNs() const;
  void Accept(TimedValue sample, SlotSink& sink);
  void Put(TimedValue sample, bool newest, SlotSink& sink);
  void AddBehind(TimedValue sample, SlotSink& sink);
  void HoldLeap(TimedValue sample, SlotSink& sink);
  void BelieveLeap(SlotSink& sink);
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
  LeapWatch leaps_;
  std::optional<int64_t> arrival_ns_;
  std::optional<int64_t> newest_arrival_ns_;
  uint64_t accepted_ = 0;
};

}  // namespace takens
