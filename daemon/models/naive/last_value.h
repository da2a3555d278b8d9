#pragma once

#include "models/fit_request.h"

namespace takens {

// The latest value, carried across gaps. Its spread grows as a random walk's.
class LastValue final : public Model {
 public:
  static Fit Train(const FitRequest& /*request*/) { return nullptr; }
  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  void Transfer(Archive& /*archive*/) override {}
};

}  // namespace takens
