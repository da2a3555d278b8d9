#pragma once

#include "models/fit_request.h"
#include "models/spread_curve.h"
#include "numerics/reservoir.h"

namespace takens {

// Ridge on the nonlinear features of a reservoir, iterated. It suits deterministic signals whose equations
// are too intricate to recover. Its settings evolve a little at each refit, tried on small reservoirs and
// judged by free runs in the held-back tail.
class ReservoirRidge final : public Model {
 public:
  static Fit Train(const FitRequest& request);

  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  size_t memory_size() const override { return shape_.units + 1; }  // The state, then the steps it has had.
  void Track(double value, std::span<double> memory) const override;
  void Transfer(Archive& archive) override;

 private:
  // Fits the readout on the last `rows` values before the held-back tail and chooses its penalty there.
  // Returns the free-run loss. With `finish`, the tail is then learned too.
  double Learn(const FitRequest& request, size_t rows, bool finish);
  ReservoirRidge Slowed() const;
  ReservoirRidge Mutated(double reach, uint64_t seed) const;

  Standard standard_;
  numerics::ReservoirShape shape_;
  // The search starts from these tuned values.
  double dither_ = 1e-5;  // Noise added to the inputs in training, which steadies free runs.
  double alpha_ = 1e-8;
  bool growing_ = false;
  numerics::Reservoir reservoir_;
  std::vector<double> readout_;
  SpreadCurve spreads_;
};

}  // namespace takens
