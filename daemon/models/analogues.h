#pragma once

#include "models/fit_request.h"

namespace takens {

// Lorenz's method of analogues: find the earlier windows most like the latest, and take the median of what
// followed them.
struct Analogues {
  static constexpr uint32_t kMost = 31;  // A sanity bound on the count.

  uint32_t length = 1;
  uint32_t count = 1;
  bool shifted = false;  // Match shapes at any level.
  // A match misses the latest value by a little. That miss fades from its future at this rate per lead.
  double persistence = 0;
  double staleness = 0;  // How much each step of age counts against a match.

  // The table must have a cache. `reach` values follow each match, and `out` asks for no more.
  bool Predict(const Table& table, double scale, size_t reach, ForecastSpan out) const;
  void Transfer(Archive& archive);
};

// The settings with the least multi-step error on the held-back tail.
Analogues ChooseAnalogues(const FitRequest& request);

}  // namespace takens
