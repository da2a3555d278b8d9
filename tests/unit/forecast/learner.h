#pragma once

#include "forecast/due_jobs.h"
#include "forecast/forecaster.h"
#include "unit/signals.h"

namespace takens {

// A forecaster and the history that it reads.
struct Learner {
  Learner(ForecastOptions options, History given)
      : history(std::move(given)), forecaster(std::move(options), history) {}
  Learner(const Learner&) = delete;

  void Append(double value) {
    history.Append(value, Slot::kObserved);
    forecaster.OnAppend();
  }

  void Learn(std::span<const double> values) {
    for (const double value : values) {
      Append(value);
      RunDueJobs(forecaster);
    }
  }

  Prediction Predict() const {
    Prediction prediction;
    forecaster.Predict(prediction);
    return prediction;
  }

  History history;
  Forecaster forecaster;
};

}  // namespace takens
