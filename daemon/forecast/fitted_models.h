#pragma once

#include <memory>
#include <vector>

#include "models/iterated/autoregression.h"

namespace takens {

// What passes between an ensemble and its training jobs.
struct FittedModels {
  std::vector<std::shared_ptr<const Model>> models;  // One for each kind, null until it is fitted.
  Autoregression one_step;                           // Predicts each next sample.
  uint64_t regime_start =
      0;  // The first slot that the cheap models learned from, if they left older ones out.
};

}  // namespace takens
