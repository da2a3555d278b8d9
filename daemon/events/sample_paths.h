#pragma once

#include <span>
#include <vector>

#include "cleaning/slot_series.h"
#include "forecast/forecaster.h"

namespace takens {

// Whole paths that the readings may take over the horizon, each as likely as the next: the forecast plus
// the errors of past forecasts. A counter's are summed from where it stands, and start again at each reset
// that is due.
class SamplePaths {
 public:
  // Allocates nothing once it has been used.
  void Draw(const SlotSeries& series, const Forecaster& forecaster);

  // The forecast itself. For a counter, its increments.
  std::span<const double> centre() const { return centre_.values; }
  // The leads at which a counter starts again.
  std::span<const size_t> resets() const { return resets_; }
  size_t count() const { return values_.size() / horizon_; }
  // Every path, one after another.
  std::span<const double> all() const { return values_; }
  std::span<const double> path(size_t row) const {
    return std::span(values_).subspan(row * horizon_, horizon_);
  }

 private:
  void SpreadOverBand();

  size_t horizon_ = 1;
  Prediction centre_;
  std::vector<size_t> resets_;
  std::vector<double> values_;
};

}  // namespace takens
