#pragma once

#include "forecast/panel.h"
#include "forecast/prediction.h"

namespace takens {

// The blend's recent errors at each lead, beside those of the naive models.
class TrackRecord {
 public:
  explicit TrackRecord(size_t horizon) : leads_(horizon) {}

  void Learn(const Panel& panel, const Outcomes& outcomes);
  // Recounts the skilful steps. `spacing` is the number of steps between the forecasts on record.
  void Refresh(double spacing);
  void Fade(double factor);

  int skilful_steps() const { return skilful_steps_; }
  // Mean absolute error, or 0 before any outcome.
  double error(size_t lead) const { return leads_[lead].error / std::max(leads_[lead].count, 1e-9); }
  void Report(Accuracy& accuracy) const;

  void Transfer(Archive& archive);

 private:
  // Fading sums. A gain is a naive model's absolute error minus the blend's.
  struct Lead {
    double count = 0;
    double error = 0;
    std::array<double, kNaiveModels> gains = {};
    std::array<double, kNaiveModels> squared_gains = {};

    void Fade(double factor);
    void MoveTowards(const Lead& other, double share);
    void Transfer(Archive& archive) { archive(count, error, gains, squared_gains); }
  };

  std::vector<Lead> leads_;
  int skilful_steps_ = 0;
};

}  // namespace takens
