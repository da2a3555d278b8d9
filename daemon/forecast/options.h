#pragma once

#include <vector>

#include "models/options.h"

namespace takens {

struct ForecastOptions {
  int horizon = 32;
  std::vector<double> levels = {0.8, 0.95};  // Ascending, each within (0, 1).
  LearningOptions learning;

  bool operator==(const ForecastOptions&) const = default;
};

}  // namespace takens
