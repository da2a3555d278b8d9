#pragma once

#include "models/fit_request.h"

namespace takens {

// The pretrained model that all streams share (numerics/prior/prior.h).
class Prior final : public Model {
 public:
  // It has nothing to fit. A new one only starts a new trial in the ensemble.
  static Fit Train(const FitRequest& /*request*/) { return std::make_unique<Prior>(); }

  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  void Transfer(Archive& /*archive*/) override {}
};

}  // namespace takens
