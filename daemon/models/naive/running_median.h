#pragma once

#include "models/fit_request.h"

namespace takens {

// The median of the recent values.
class RunningMedian final : public Model {
 public:
  static Fit Train(const FitRequest& /*request*/) { return nullptr; }
  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  void Transfer(Archive& /*archive*/) override {}
};

}  // namespace takens
