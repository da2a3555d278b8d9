#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "events/alarm.h"
#include "events/limit_watch.h"
#include "events/odds_correction.h"
#include "events/overshoots.h"
#include "events/sample_paths.h"

namespace takens {

// The alarm on one limit. It fires when a raw reading passes the limit, or when the share of sample paths
// that do reaches the set probability. It clears once that share has stayed under half of it for a while.
class LimitAlarm {
 public:
  LimitAlarm() = default;
  LimitAlarm(AlarmSide side, double limit) : side_(side), limit_(limit) {}

  bool IsPassedBy(double value) const { return sign() * value > sign() * limit_; }
  // A raw reading. Returns as LimitWatch::Note does.
  bool Note(double value, GlitchScreen::Verdict verdict, double level, bool gathered);
  void Overhear(double value) {
    if (IsPassedBy(value)) watch_.NoteDoubt();
  }
  void EndSlot(double value);
  Overshoots& overshoots() { return overshoots_; }

  // `paths` is null while they are not to be trusted, and then only a reading past the limit counts.
  void Assess(const SlotSeries& series, const SamplePaths* paths, int horizon, double least_probability);

  // The latest assessment stands, and a new one would not be urgent.
  bool IsCurrent(const SlotSeries& series) const { return IsPassed(series) == passed_; }
  // By the raw readings or, until one has come, by the history.
  bool IsPassed(const SlotSeries& series) const {
    return watch_.passed().value_or(series.readings() > 0 && IsPassedBy(series.level()));
  }
  bool heard_pass() const { return watch_.passed().value_or(false); }
  // The raw readings do not show it to be inside the limit.
  bool in_doubt() const { return watch_.in_doubt(); }
  bool firing() const { return firing_; }
  // With steps from `origin`, and no times. `known` is false if the stream's readings are out of date.
  Alarm Report(uint64_t origin, bool known) const;
  // Whether the raw readings bear out its state.
  bool credible() const { return firing_ ? !watch_.blind() : !watch_.in_doubt(); }
  std::string Describe() const;
  AlarmSide side() const { return side_; }
  double limit() const { return limit_; }

  void Transfer(Archive& archive);

 private:
  double sign() const { return side_ == AlarmSide::kAbove ? 1 : -1; }
  void Estimate(const SlotSeries& series, const SamplePaths& paths, int horizon);
  void Summarise(std::span<int> crossing_steps, size_t paths);

  AlarmSide side_ = AlarmSide::kAbove;
  double limit_ = 0;
  LimitWatch watch_;
  Overshoots overshoots_;
  OddsCorrection correction_;
  bool firing_ = false;
  uint64_t likely_origin_ = 0;  // The latest at which a crossing seemed likely enough to go on firing.

  // The latest assessment.
  uint64_t origin_ = 0;
  bool known_ = false;
  bool passed_ = false;
  bool runaway_ = false;
  double probability_ = 0;
  std::array<int, 3> steps_{};  // Earliest, likely, latest.
};

}  // namespace takens
