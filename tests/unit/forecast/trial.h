#pragma once

#include <gtest/gtest.h>

#include "forecast/due_jobs.h"
#include "forecast/forecaster.h"
#include "unit/signals.h"

namespace takens {

inline Prediction PredictionOf(const Forecaster& forecaster) {
  Prediction prediction;
  forecaster.Predict(prediction);
  return prediction;
}

inline void Feed(Forecaster& forecaster, std::span<const double> values) {
  for (const double value : values) {
    forecaster.Append(value, Slot::kObserved);
    RunDueJobs(forecaster);
  }
}

// Replays a series as a backtest does, and scores a forecast at every seventh origin from `from` on.
struct Trial {
  Trial(std::span<const double> values, size_t from, const ForecastOptions& options = {})
      : forecaster(options, History(16384)), error_by_lead(options.horizon), coverage(options.levels.size()) {
    constexpr size_t kSpacing = 7;
    const size_t origins = (values.size() - from - options.horizon) / kSpacing;
    const double share = 1.0 / (origins * options.horizon);
    for (size_t origin = from; origin < from + origins * kSpacing; origin += kSpacing) {
      Feed(forecaster, values.first(origin).subspan(forecaster.history().end()));
      const Prediction prediction = PredictionOf(forecaster);
      skilful_steps += 1.0 * prediction.skilful_steps / origins;
      for (int lead = 0; lead < options.horizon; ++lead) {
        const double actual = values[origin + lead];
        error_by_lead[lead] += std::abs(prediction.values[lead] - actual) / origins;
        error += share * std::abs(prediction.values[lead] - actual);
        last_value_error += share * std::abs(values[origin - 1] - actual);
        zero_error += share * std::abs(actual);
        double lower = prediction.values[lead];
        double upper = lower;
        for (size_t i = 0; i < coverage.size(); ++i) {
          const Band& band = prediction.bands[i];
          EXPECT_TRUE(band.lower[lead] <= lower && upper <= band.upper[lead]) << "bands cross at " << origin;
          lower = band.lower[lead];
          upper = band.upper[lead];
          coverage[i] += lower <= actual && actual <= upper ? share : 0;
        }
      }
    }
  }

  Forecaster forecaster;
  std::vector<double> error_by_lead;
  std::vector<double> coverage;
  double error = 0;
  double last_value_error = 0;
  double zero_error = 0;
  double skilful_steps = 0;
};

}  // namespace takens
