#pragma once

#include <array>
#include <cstdint>

#include "grid/cadence.h"
#include "grid/grid_plan.h"

namespace takens {

// Notices when a sensor's cadence has stopped suiting the grid for three windows of samples in a row.
class RateWatch {
 public:
  RateWatch() = default;
  explicit RateWatch(const Cadence& cadence) : cadence_(cadence) {}

  // Returns true if the grid should be planned anew, from cadence().
  bool Note(double interval_ns, const GridPlan& plan, const GridRules& rules) {
    intervals_ns_[count_++] = interval_ns;
    return count_ % kWindow == 0 && Review(plan, rules);
  }
  // A new reading with the stamp of the one before.
  void NoteTie() { ++ties_; }

  const Cadence& cadence() const { return cadence_; }
  void Transfer(Archive& archive);

 private:
  static constexpr uint32_t kWindow = 16;

  bool Review(const GridPlan& plan, const GridRules& rules);
  bool Suits(std::span<double> intervals_ns, const GridPlan& plan, const GridRules& rules,
             Cadence& found) const;

  Cadence cadence_;
  std::array<double, 3 * kWindow> intervals_ns_{};
  uint32_t count_ = 0;
  uint64_t ties_ = 0;
};

}  // namespace takens
