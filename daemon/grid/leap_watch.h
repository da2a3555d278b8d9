#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "grid/opening.h"
#include "grid/slot_clock.h"
#include "grid/slot_sink.h"

namespace takens {

// A leap of more slots than this is a clock being set, not a gap.
inline constexpr int64_t kLongestGap = 1'000'000;

// Holds the samples that are stamped far from the newest. If the next samples follow them, there was a gap or
// the clock jumped. If they do not, these were stray, and if the history has their values, resent.
class LeapWatch {
 public:
  // Where the grid stands.
  struct Context {
    const GridRules& rules;
    const SlotClock& clock;
    TimedValue newest;
    double interval_ns = 0;
    double near_ns = 0;  // A stamp within this of another is not far from it.
    std::optional<int64_t> arrival_ns;

    // The history holds aggregates or increments, so one sample cannot show that it has come before.
    bool slots_hide_samples() const {
      return rules.counter || clock.plan().placement == Placement::kGathered;
    }
  };

  // Returns whether the samples held are now to be believed.
  bool Add(TimedValue sample, const Context& grid, SlotSink& sink);
  std::vector<TimedValue> Take() { return std::exchange(samples_, {}); }
  // Counts them as stray.
  void Drop(SlotSink& sink);

  bool empty() const { return samples_.empty(); }
  // How far the first of them lies from the newest.
  std::optional<double> LeapNs(TimedValue newest) const;
  // Whether a clock that counts from power-on has started again, with the samples held or else with `sample`.
  bool ClockRestarted(TimedValue sample, TimedValue newest) const;

  void Transfer(Archive& archive) { archive(1, samples_); }

 private:
  bool RulesOutResend(const Context& grid, SlotSink& sink);

  std::vector<TimedValue> samples_;
  std::optional<int64_t> arrival_ns_;  // Of the first. It is not saved.
};

}  // namespace takens
