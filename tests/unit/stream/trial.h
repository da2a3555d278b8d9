#pragma once

#include <gtest/gtest.h>

#include "unit/stream/rig.h"

namespace takens {

// Replays a series as a backtest does, and scores a forecast at every seventh origin from `from` on.
struct Trial {
  Trial(std::span<const double> values, size_t from, const StreamSettings& settings = {})
      : rig(settings), error_by_lead(settings.horizon.steps), coverage(settings.levels.size()) {
    constexpr size_t kSpacing = 7;
    const size_t origins = (values.size() - from - settings.horizon.steps) / kSpacing;
    const double share = 1.0 / (origins * settings.horizon.steps);
    for (size_t origin = from; origin < from + origins * kSpacing; origin += kSpacing) {
      rig.stream.Add({values.first(origin).subspan(rig.stream.origin())}, rig.events);
      const Prediction prediction = rig.Predict().prediction;
      skilful_steps += 1.0 * prediction.skilful_steps / origins;
      for (int lead = 0; lead < settings.horizon.steps; ++lead) {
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

  Rig rig;
  std::vector<double> error_by_lead;
  std::vector<double> coverage;
  double error = 0;
  double last_value_error = 0;
  double zero_error = 0;
  double skilful_steps = 0;
};

}  // namespace takens
