#pragma once

#include "models/fit_request.h"
#include "models/state_space/refiner.h"
#include "models/state_space/state_space_search.h"

namespace takens {

// Learned equations of motion (numerics/state_space.h), with a Kalman filter to track their state through
// noise and short gaps. It answers for as long as the filter's own variance says the free run means
// something. Training does not depend on the horizon.
class Dynamics final : public Model {
 public:
  static Fit Train(const FitRequest& request);

  size_t Forecast(const Table& table, std::span<const double> memory, ForecastSpan out) const override;
  size_t memory_size() const override { return serving_.belief_size(); }
  void Track(double value, std::span<double> memory) const override;
  bool Continues(const Model& earlier) const override;
  void Transfer(Archive& archive) override;

 private:
  void Search(std::span<const double> values, double time, numerics::Random& random, Budget& budget);
  void Serve(const StateSpaceFit& fit);

  Standard standard_;
  uint32_t stride_ = 1;  // A heavily oversampled series is learned from every so-many-th value.
  StateSpaceSearch search_;
  double search_share_ = 1;  // The share of its budget that the search gets; it falls while nothing is found.
  double evidence_ = 0;      // Of determinism, from 0 to 1.
  RefinedFit incumbent_;
  numerics::StateSpace serving_;
};

}  // namespace takens
