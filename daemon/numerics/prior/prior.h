#pragma once

// The prior: a small network, trained once on generated signals, that forecasts any series with no fit.
//
// It learns which stretches of the past to copy. The slow half reads up to 2,048 values, scores the likeliest
// lags, and mixes their sequels into a few templates: an outlook, which serves for several steps. The fast
// half sees how the latest values have kept to each template, and mixes those and some simple forecasts into
// a median and two quantiles for each lead. pretraining/ has the same network in PyTorch.

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <vector>

#include "numerics/api.h"
#include "numerics/prior/shape.h"

namespace takens::numerics::prior {

// What is measured once for an outlook, and read by each forecast. All but the first two are standardised.
struct Background {
  // An autoregression, of the values or of their changes, but in terms of the values.
  struct Predictor {
    std::vector<double> weights;  // Oldest first.
    std::vector<float> errors;    // By lead: the deviation that its fit implies.
  };

  double mean = 0;
  double scale = 1;
  int size = 0;
  float period = 1;
  float lowest = 0;
  float highest = 0;
  std::array<float, 2> medians = {};  // Of the latest values, and of all.
  std::array<Predictor, 2> predictors;
};

struct Outlook {
  size_t leads() const { return background.predictors[0].errors.size(); }

  Background background;
  std::array<float, kPresentWidth> summary = {};
  // Rows over the slots from kRecent before the context's end: each head's template, each head's spread, and
  // the mean and mean size of their roughness.
  std::vector<float> curves;
};

// By lead. The quantiles are those of 10% and 90%, as distances from the median.
struct Quantiles {
  std::span<double> medians;
  std::span<double> below;
  std::span<double> above;
};

// For how many steps an outlook on so many values serves. It is a power of two, up to kMostAge.
inline int OutlookSteps(size_t values) {
  constexpr size_t kValuesPerStep = 24;  // Tuned.
  return static_cast<int>(std::min<size_t>(std::bit_floor(values / kValuesPerStep + 1), kMostAge));
}

// Reads two or more finite values, and at most kLongestContext. Returns false if they are all equal.
TAKENS_NUMERICS bool MakeOutlook(std::span<const double> context, size_t leads, Outlook& outlook);

// `values` end `age` steps after the outlook's context did. A lead's result does not depend on their number.
TAKENS_NUMERICS void Forecast(const Outlook& outlook, std::span<const double> values, int age, Quantiles out);

}  // namespace takens::numerics::prior
