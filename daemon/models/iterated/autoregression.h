#pragma once

#include "models/fit_request.h"
#include "models/spread_curve.h"

namespace takens {

// A linear predictor on a window of up to thousands of steps, fitted by Burg's method and iterated. It is
// stable by construction, and resolves close frequencies, as in tides, that no short window can.
class Autoregression final : public Model {
 public:
  // An ensemble saves one more of these beside its members, so the two share this.
  static constexpr uint32_t kRevision = 1;

  static Fit Train(const FitRequest& request);
  // A predictor short enough to run on every sample.
  static Autoregression LowOrder(const Series& series);

  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  // Lead 1 alone, or NaN.
  double Next(const Table& table) const;
  void Transfer(Archive& archive) override;

 private:
  // Keeps predictors of the full order and of half, a quarter and so on, for use soon after a gap.
  void SetReflections(std::span<const double> reflections);
  const std::vector<double>* LongestWithin(size_t unbroken) const;

  double mean_ = 0;
  size_t order_ = 0;                             // As chosen; trailing zeros are not kept.
  std::vector<std::vector<double>> predictors_;  // Longest first.
  SpreadCurve spreads_;
};

}  // namespace takens
