#pragma once

#include "models/fit_request.h"

namespace takens {

// The same phase of the latest cycle that holds it. It gives no forecast until a cycle has been found.
class LastSeason final : public Model {
 public:
  static Fit Train(const FitRequest& request);
  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  void Transfer(Archive& archive) override;

 private:
  uint32_t period_ = 0;
  double error_ = 0;
};

}  // namespace takens
