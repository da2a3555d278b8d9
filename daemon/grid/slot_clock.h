#pragma once

#include <cstdint>

#include "grid/grid_plan.h"
#include "series/time_base.h"

namespace takens {

// The nearest multiple of the step, and at least one.
inline double InWholeSteps(double interval_ns, double step_ns) {
  return std::max(static_cast<double>(std::max<int64_t>(Rounded(interval_ns / step_ns), 1)) * step_ns, 1.0);
}

// The times of a grid's slots. Slots are counted from the latest closed one, which is 0.
//
// A locked clock follows the sensor's with an alpha-beta filter, whose gains are those of a straight-line
// fit to the last few hundred stamps. Exact stamps therefore give exact times, jitter averages out, and
// drift is followed. If the stamps' errors add up instead, as from a loop that sleeps, it follows each one.
// Months and local days are not evenly spaced, and their slots lie on marks of the calendar.
class SlotClock {
 public:
  SlotClock() = default;
  // `time_ns` falls in slot 1.
  SlotClock(const GridPlan& plan, const Cadence& cadence, int64_t time_ns);

  int64_t SlotOf(int64_t time_ns) const;
  // The same on an even grid of step_ns(), for times far from the present.
  int64_t DistantSlotOf(int64_t time_ns) const;
  // The same for a sample at another rate, which is no likelier to be in the next slot than in any.
  int64_t UnfollowedSlotOf(int64_t time_ns) const;
  int64_t TimeOf(int64_t slot) const {
    return marks_ ? marks_->After(latest_ns_, slot)
                  : Shifted(latest_ns_, static_cast<double>(slot) * step_ns_);
  }
  // The same times, where slot 0 has this number.
  TimeBase TimeBaseAt(uint64_t slot) const { return {slot, latest_ns_, step_ns_, marks_}; }
  // The plan's step, unless the sensor's clock has been shown to differ from it.
  int64_t step_ns() const;
  // If it is locked, the nearest whole number of steps.
  double Refined(double interval_ns) const {
    return plan_.placement == Placement::kLocked ? InWholeSteps(interval_ns, step_ns_) : interval_ns;
  }
  const GridPlan& plan() const { return plan_; }

  // Gives the slots times that are later by about so much. Spans stay on multiples of the step.
  void Shift(double by_ns);
  // Forgets what the stamps have shown of the step, since they were at another rate.
  void ForgetDrift() {
    step_ns_ = static_cast<double>(plan_.step_ns);
    stamps_ = 0;
  }
  // Closes slots that have no stamp of their own.
  void Pass(int64_t count);
  // Closes slot 1, whose sample has this stamp.
  void Follow(int64_t time_ns);

  void Transfer(Archive& archive);

 private:
  bool wandering() const { return lag_product_ > -0.25 * interval_variance_; }
  void Filter(int64_t time_ns, double slots);

  GridPlan plan_;
  std::optional<CalendarStep> marks_;
  int64_t latest_ns_ = 0;
  double step_ns_ = 1;
  int64_t stamp_ns_ = 0;  // The latest followed,
  int64_t passed_ = 0;    // and the slots closed since.
  uint32_t stamps_ = 0;   // In the filter's memory.
  uint32_t exact_run_ = 0;
  // In steps, and running means of their squares and products.
  double variance_ = 0;        // Of a stamp about the slot's predicted time.
  double interval_error_ = 0;  // The latest interval's departure from whole steps.
  double interval_variance_ = 0;
  double lag_product_ = 0;  // Of successive interval errors: -1/2 of their variance under plain jitter.
};

}  // namespace takens
