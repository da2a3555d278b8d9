#pragma once

#include "models/fit_request.h"
#include "models/spread_curve.h"
#include "numerics/kriging_map.h"

namespace takens {

// Kriging between the nearest earlier windows (numerics/kriging_map.h), iterated. It assumes nothing of the
// equations but that they are smooth, and has no search that could fail. Its window and nugget are chosen by
// free runs from all over the history, each made without the examples that overlap it.
class LocalKriging final : public Model {
 public:
  static Fit Train(const FitRequest& request);

  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  size_t index_bytes() const override { return map_.bytes(); }
  void Transfer(Archive& archive) override;

 private:
  struct Trial {
    double loss = INFINITY;      // As in FreeRunScore.
    double valid_steps = 0;      // The mean length of a run until it is lost.
    std::vector<double> errors;  // The mean at each lead, in standard deviations.
  };

  // The runs start from `inputs`: the map's values, with their stand-ins.
  static Trial Try(const numerics::KrigingMap& map, double nugget, std::span<const double> inputs,
                   std::span<const size_t> origins, size_t leads);

  Standard standard_;
  numerics::KrigingMap map_;
  double nugget_ = 1e-3;         // Tuned: where the search starts.
  uint32_t reach_ = UINT32_MAX;  // It answers no further.
  SpreadCurve spreads_;
};

}  // namespace takens
