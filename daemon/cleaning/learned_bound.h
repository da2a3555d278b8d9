#pragma once

#include <cstdint>
#include <optional>

#include "series/history.h"

namespace takens {

// A floor or a ceiling that a signal keeps returning to, as solar power does to 0. It is the most extreme
// recent reading, so any reading beyond it refutes it. It also lapses once the signal has stayed away for
// unusually long.
class LearnedBound {
 public:
  enum class Side : int8_t { kFloor = -1, kCeiling = 1 };

  explicit LearnedBound(Side side) : sign_(static_cast<double>(side)) {}

  // After each slot. It searches the history only now and then.
  void Follow(const History& history);
  void Search(const History& history);

  std::optional<double> value() const { return extreme_ ? std::optional(sign_ * *extreme_) : std::nullopt; }

  void Transfer(Archive& archive);

 private:
  double sign_;
  std::optional<double> extreme_;  // Times the sign.
  double tolerance_ = 0;
  uint64_t patience_ = 0;  // In slots.
  uint64_t lapse_slot_ = 0;
  uint64_t search_slot_ = 0;
};

}  // namespace takens
