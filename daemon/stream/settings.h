#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/options.h"

namespace takens {

// A length along the grid: a number of steps or, when `duration_ns` is positive, a duration.
struct Extent {
  int64_t steps = 0;
  int64_t duration_ns = 0;

  bool operator==(const Extent&) const = default;
};

enum class Aggregate : uint8_t { kMean, kRms, kMin, kMax, kLast };

// Everything that a user can set for one stream.
struct StreamSettings {
  Extent horizon{.steps = 32};
  Extent history{.steps = 16384};
  std::vector<double> levels = {0.8, 0.95};
  LearningOptions learning;

  std::optional<int64_t> step_ns;
  Aggregate aggregate = Aggregate::kMean;
  bool hold = false;
  bool counter = false;
  std::vector<double> missing_values;  // Codes that a sensor sends for "no reading".
  std::optional<double> min;
  std::optional<double> max;

  std::optional<double> alarm_above;
  std::optional<double> alarm_below;
  double alarm_probability = 0.5;

  bool operator==(const StreamSettings&) const = default;
};

}  // namespace takens
