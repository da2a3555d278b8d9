#pragma once

#include <array>
#include <vector>

#include "archive/archive.h"
#include "models/catalogue.h"

namespace takens {

// One number for each model of the catalogue.
using PerModel = std::array<double, kMostModels>;

// Every model's forecast from one origin, and their blend.
struct Panel {
  size_t leads = 0;
  std::array<uint32_t, kMostModels> vouched = {};  // How many leads each model answered.
  std::vector<double> values;                      // A row of `leads` for each model.
  std::vector<double> blended;
  std::vector<double> difficulty;  // The absolute error to expect of the blend, before calibration.

  const double* row(size_t model) const { return &values[model * leads]; }
  void Transfer(Archive& archive) { archive(leads, vouched, values, blended, difficulty); }
};

// The outcomes of the leads [first, end) of one panel: NaN where a slot was not observed.
struct Outcomes {
  size_t first = 0;
  size_t end = 0;
  const double* values = nullptr;

  double at(size_t lead) const { return values[lead - first]; }
};

}  // namespace takens
