#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "archive/archive.h"
#include "models/model_kind.h"

namespace takens {

// Scratch room for one number about each model.
using PerModel = std::array<double, kMostModels>;

// Every model's forecast from one origin, and their blend.
struct EnsembleForecast {
  size_t leads = 0;
  std::vector<uint32_t> answered;  // How many leads each model gave.
  std::vector<double> values;      // A row of `leads` for each model.
  std::vector<double> blended;
  std::vector<double> spread;  // The absolute error to expect of the blend, before calibration.
  std::vector<double> skew;    // As in ForecastSpan.

  // What the skew multiplies the spread by, for errors on the side of this one.
  double SideFactor(size_t lead, double error) const { return error > 0 ? 1 + skew[lead] : 1 - skew[lead]; }
  const double* row(size_t model) const { return &values[model * leads]; }
  void Transfer(Archive& archive) {
    archive(1, leads)(2, answered)(3, values)(4, blended)(5, spread)(6, skew);
    if (!archive.loading()) return;
    if (!archive.Has(6)) skew.assign(spread.size(), 0);
    archive.Require(skew.size() == spread.size() &&
                        std::ranges::all_of(skew, [](double each) { return std::abs(each) <= 1; }),
                    "a pending forecast's skew is invalid");
  }
};

}  // namespace takens
