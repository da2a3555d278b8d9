#pragma once

#include <array>
#include <memory>

#include "models/autoregression.h"
#include "models/catalogue.h"

namespace takens {

// The fitted models of one series: a place for each kind in the catalogue, empty until it is fitted.
struct Roster {
  std::array<std::shared_ptr<const Model>, kMostModels> models;
  Autoregression sentinel;  // Predicts each next sample.
  uint64_t first_slot = 0;  // Of what the cheap models learned from, if they left older slots out.

  void Transfer(Archive& archive, std::span<const ModelKind> kinds);
};

}  // namespace takens
