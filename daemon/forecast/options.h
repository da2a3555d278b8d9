#pragma once

#include <vector>

#include "models/catalogue.h"
#include "models/model_kind.h"

namespace takens {

struct ForecastOptions {
  int horizon = 32;
  std::vector<double> levels = {0.8, 0.95};  // Ascending, each within (0, 1).
  LearningOptions learning;
  // The values are increments whose sum matters. Medians do not add up, so the blend aims at the mean.
  bool additive = false;
  Catalogue catalogue = BuiltInCatalogue;
  int calendar_bins = 0;  // In a day. 0 for a series that can have no calendar.

  ModelKinds kinds() const { return catalogue(learning.method); }
  bool operator==(const ForecastOptions&) const = default;
};

}  // namespace takens
