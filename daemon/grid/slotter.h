#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "grid/covered_times.h"
#include "grid/gatherer.h"
#include "grid/opening.h"
#include "grid/rate_watch.h"
#include "grid/slot_clock.h"
#include "grid/slot_sink.h"

namespace takens {

// A stamp within this many intervals of the newest is near it. Losses and delays reach so far.
inline constexpr double kNearIntervals = 16;
inline constexpr double kGapIntervals = 1.5;  // A longer interval has lost a sample.
// A leap of more slots than this is a clock being set, not a gap.
inline constexpr int64_t kLongestGap = 1'000'000;

// Puts samples into evenly spaced slots. It believes every stamp, and moves its clock only when told to.
class Slotter {
 public:
  explicit Slotter(const GridRules& rules) : rules_(rules) {}

  // Plans the slots for a cadence, or plans them anew. The next sample is stamped `time_ns`.
  void FollowRate(const Cadence& cadence, int64_t time_ns, SlotSink& sink);
  void Configure(const GridRules& rules, SlotSink& sink);
  // For a backfill: plans the slots, or moves them on, so that the latest holds `newest`.
  void StartAt(TimedValue newest, const Cadence& cadence, SlotSink& sink);
  void MoveTo(TimedValue newest);

  // The rest need a clock.

  // Call before Put. Returns the sensor's cadence once that has stopped suiting the slots.
  std::optional<Cadence> NoteRate(TimedValue sample);
  void RestartRate() { rate_ = RateWatch(cadence()); }
  void ForgetTies() { rate_.ForgetTies(); }
  // Returns whether the sample got a slot. In a gathered slot it weighs as `count` samples. A locked clock
  // does not follow one that is `off_cadence`.
  bool Put(TimedValue sample, SlotSink& sink, uint64_t count = 1, bool off_cadence = false);
  // Samples of one closed slot, each weighing as `count`. A counter's increment is from `before`.
  LateFit PutLate(std::span<const TimedValue> samples, std::optional<TimedValue> before, SlotSink& sink,
                  uint64_t count = 1);
  // It has had the samples from the first of these to the last, though not one by one.
  void NoteCovered(CoveredTimes::Stretch stretch) { covered_.Add(stretch, kGapIntervals * interval_ns()); }
  // Makes the latest slots again, from samples in order of time. The last becomes the newest.
  void Rewrite(std::span<const TimedValue> samples, SlotSink& sink);
  // Moves the clock so that `time_ns` falls in the next slot.
  void Jump(int64_t time_ns, SlotSink& sink);
  // Gives all that it has placed times that are later by so much.
  void Shift(double by_ns);
  // Closes the open slot and those after it, in which no sample has fallen.
  void CloseSlots(int64_t count, SlotSink& sink);

  // Absent until there is a cadence.
  const std::optional<SlotClock>& clock() const { return clock_; }
  const GridRules& rules() const { return rules_; }
  const Cadence& cadence() const { return rate_.cadence(); }
  // The cadence's, as the clock has refined it.
  double interval_ns() const {
    return clock_ ? clock_->Refined(cadence().interval_ns) : cadence().interval_ns;
  }
  double near_ns() const { return kNearIntervals * interval_ns(); }
  TimedValue newest() const { return newest_; }
  int64_t SlotOf(int64_t time_ns) const;
  double AheadNs(int64_t time_ns) const { return Between(newest_.time_ns, time_ns); }
  bool gathers() const { return clock_ && clock_->plan().placement == Placement::kGathered; }
  bool has_open_readings() const { return !gatherer_.empty(); }
  const CoveredTimes& covered() const { return covered_; }
  bool Covers(int64_t time_ns) const { return covered_.Meets({time_ns, time_ns}); }
  // Roughly how many samples have fallen in a slot that is a span.
  uint64_t SamplesIn(int64_t slot) const;
  bool HasGathered(TimedValue sample) const;
  // The history holds aggregates or increments, so one sample cannot show that it has come before.
  bool hides_samples() const { return rules_.counter || gathers(); }
  // A hash of the latest 64 samples.
  uint64_t fingerprint() const { return fingerprint_; }

  void Transfer(Archive& archive);

 private:
  CoveredTimes::Stretch SpanOf(int64_t slot) const;
  bool Crowds(int64_t time_ns) const;
  void ForgetRecent();
  void Replan(int64_t time_ns, bool by_sensor, SlotSink& sink);
  void RewriteSlots(std::span<const TimedValue> samples, SlotSink& sink);

  GridRules rules_;
  std::optional<SlotClock> clock_;
  RateWatch rate_;
  Gatherer gatherer_;
  std::vector<uint64_t> gathered_;  // Hashes of the open slot's latest samples.
  CoveredTimes covered_;
  TimedValue newest_;
  std::vector<TimedValue> recent_;  // Since the cadence was last found to suit. A new plan has room for them.
  double slip_ns_ = 0;              // How far the clock has moved to keep up with them.
  uint64_t fingerprint_ = 0;
};

}  // namespace takens
