#pragma once

#include <span>
#include <vector>

#include "forecast/prediction.h"
#include "stream/slot_series.h"

namespace takens {

// Whole paths that the readings may take over the horizon, each as likely as the next: the forecast plus
// the errors of past forecasts. A counter's are summed from where it stands.
class Futures {
 public:
  // The result lives in this thread's scratch memory until the next call.
  static const Futures& Of(const SlotSeries& series);

  // The forecast itself. For a counter, its increments.
  std::span<const double> centre() const { return centre_.values; }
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
  std::vector<double> values_;
};

// The forecast of the readings themselves, within the physical bounds.
void PredictReadings(const SlotSeries& series, const StreamSettings& settings, Prediction& out);

}  // namespace takens
