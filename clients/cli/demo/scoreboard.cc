#include "demo/scoreboard.h"

#include <cmath>

#include "takens/v1/takens.pb.h"

namespace takens::cli {

void Scoreboard::Add(const v1::Forecast& forecast, std::span<const double> truth) {
  ++forecasts_;
  by_lead_.resize(forecast.values_size());
  for (int k = 0; k < forecast.values_size(); ++k) {
    const double actual = truth[k + 1];
    for (ErrorScore* score : {&by_lead_[k], &overall_}) {
      const double weight = 1.0 / static_cast<double>(++score->outcomes);
      const auto average_in = [weight](double& mean, double value) { mean += weight * (value - mean); };
      average_in(score->error, std::abs(actual - forecast.values(k)));
      average_in(score->naive_error, std::abs(actual - truth[0]));
      score->coverage.resize(forecast.intervals_size());
      for (int b = 0; b < forecast.intervals_size(); ++b) {
        average_in(score->coverage[b],
                   forecast.intervals(b).lower(k) <= actual && actual <= forecast.intervals(b).upper(k));
      }
    }
  }
}

}  // namespace takens::cli
