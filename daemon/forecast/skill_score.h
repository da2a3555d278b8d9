#pragma once

#include "forecast/ensemble_forecast.h"
#include "forecast/outcomes.h"
#include "forecast/prediction.h"

namespace takens {

// The blend's recent errors at each lead, beside those of the naive models.
class SkillScore {
 public:
  SkillScore(ModelKinds kinds, size_t horizon);

  void Learn(const EnsembleForecast& forecast, const Outcomes& outcomes);
  // Recounts the skilful steps. `spacing` is the number of steps between the forecasts that were scored.
  void Refresh(double spacing);

  int skilful_steps() const { return skilful_steps_; }
  // NaN before any outcome.
  double MeanError(size_t lead) const { return errors_[lead] / counts_[lead]; }
  void Report(Accuracy& accuracy) const;

  void Transfer(Archive& archive);

 private:
  ModelKinds kinds_;
  std::vector<size_t> naive_;  // Their places among the kinds.
  // Discounted sums for each lead. A gain is a naive model's absolute error minus the blend's.
  std::vector<double> counts_;
  std::vector<double> errors_;
  std::vector<double> gains_;  // For each lead and naive model.
  std::vector<double> squared_gains_;
  int skilful_steps_ = 0;
};

}  // namespace takens
