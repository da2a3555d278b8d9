#include "events/sample_paths.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "events/odds_correction.h"

namespace takens {
namespace {

constexpr size_t kFewestPaths = 8;
constexpr size_t kSpreadPaths = 39;

}  // namespace

void SamplePaths::Draw(const SlotSeries& series, const Forecaster& forecaster) {
  const size_t horizon = horizon_ = forecaster.options().horizon;
  forecaster.Predict(centre_);
  forecaster.WriteErrorPaths(values_);
  if (count() < kFewestPaths) SpreadOverBand();

  series.resets().WriteLeads(series.history(), horizon, resets_);
  const double* centre = centre_.values.data();
  for (size_t first = 0; first < values_.size(); first += horizon) {
    double* path = &values_[first];
#pragma omp simd
    for (size_t lead = 0; lead < horizon; ++lead) path[lead] += centre[lead];
    if (series.wrap())
      std::transform(path, path + horizon, path, [&](double value) { return series.Wrapped(value); });
    if (!series.counter()) continue;
    path[0] += series.level();
    double* from = path;
    for (const size_t reset : resets_) {
      std::inclusive_scan(from, path + reset, from);
      *(from = path + reset) = series.resets().restart();
    }
    std::inclusive_scan(from, path + horizon, from);
  }
}

// Until there are past errors, each path keeps to one quantile of a logistic law fitted to the widest band.
void SamplePaths::SpreadOverBand() {
  values_.assign(kSpreadPaths * horizon_, 0);
  if (centre_.bands.empty()) return;
  const Band& band = centre_.bands.back();
  for (size_t row = 0; row < kSpreadPaths; ++row) {
    const double reach = LogOdds((static_cast<double>(row) + 1) / (kSpreadPaths + 1)) /
                         std::max(LogOdds((1 + band.level) / 2), 1e-3);
    const std::vector<double>& edge = reach < 0 ? band.lower : band.upper;
    for (size_t lead = 0; lead < horizon_; ++lead) {
      values_[row * horizon_ + lead] = std::abs(reach) * (edge[lead] - centre_.values[lead]);
    }
  }
}

}  // namespace takens
