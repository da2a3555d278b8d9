#pragma once

#include <array>
#include <cstdint>

#include "grid/cadence.h"
#include "grid/grid_plan.h"

namespace takens {

// Rates that differ by less than this share are one rate, on a clock that drifts.
inline constexpr double kSameRate = 0.08;

// Notices when a sensor's cadence has stopped suiting the grid for three windows of samples in a row, and
// for longer than a queue takes to arrive.
class RateWatch {
 public:
  RateWatch() = default;
  explicit RateWatch(const Cadence& cadence) : cadence_(cadence) {}

  // Returns a cadence if the grid should be planned anew.
  std::optional<Cadence> Note(double interval_ns, const GridPlan& plan, const GridRules& rules) {
    intervals_ns_[count_++] = interval_ns;
    return count_ % kWindow == 0 ? Review(plan, rules) : std::nullopt;
  }
  // A new reading with the stamp of the one before.
  void NoteTie() { ++ties_; }
  // They came from a clock that had stopped.
  void ForgetTies() { ties_ = 0; }

  // The latest window suited the grid, and no interval has come since.
  bool settled() const { return count_ == 0 && spell_ns_ == 0; }
  const Cadence& cadence() const { return cadence_; }
  void Transfer(Archive& archive);

 private:
  static constexpr uint32_t kWindow = 16;

  std::optional<Cadence> Review(const GridPlan& plan, const GridRules& rules);
  bool Suits(std::span<double> intervals_ns, const GridPlan& plan, const GridRules& rules,
             Cadence& found) const;

  Cadence cadence_;
  std::array<double, 3 * kWindow> intervals_ns_{};
  uint32_t count_ = 0;
  uint64_t ties_ = 0;
  double spell_ns_ = 0;  // For how long the cadence has been another.
  uint32_t mixed_rounds_ = 0;
  bool suited_ = false;  // One of these windows suited the grid all the same.
};

}  // namespace takens
