#pragma once

#include <optional>

#include "forecast/ensemble_forecast.h"
#include "forecast/lead_groups.h"
#include "forecast/outcomes.h"

namespace takens {

// Watches the models of deterministic dynamics, which can be better than the rest by orders of magnitude.
// Averaging such a model with others only spoils it, and a mean of diverging trajectories is not a
// trajectory. So once one clearly leads at some group of leads it takes all the weight there, and at longer
// leads until it falls behind both in mean error and in typical error.
class SpecialistSelector {
 public:
  SpecialistSelector(ModelKinds kinds, size_t horizon);

  // The one of these models that should forecast this group alone, if any.
  std::optional<size_t> Leader(size_t group, ModelSet answering) const;

  void Learn(const EnsembleForecast& forecast, const Outcomes& outcomes);
  void Refresh();
  void ResetScores(size_t model);

  void Transfer(Archive& archive);

 private:
  size_t Row(size_t specialist, size_t group) const { return specialist * groups_.size() + group; }
  double Error(size_t row, size_t model) const { return errors_[row * kinds_.size() + model]; }
  size_t Pair(size_t specialist, size_t rival, size_t group) const {
    return Row(specialist, group) * specialists_.size() + rival;
  }

  // The model with the least error in this row, of those that are no specialists.
  size_t BestOrdinary(size_t row) const;
  bool Beats(size_t specialist, size_t rival, size_t group) const;

  ModelKinds kinds_;
  LeadGroups groups_;
  std::vector<size_t> specialists_;  // Their places among the kinds.
  // A row for each specialist and group, of discounted sums over the outcomes that the specialist answered.
  std::vector<double> errors_;         // Every model's.
  std::vector<double> paired_errors_;  // Its own, over those that each specialist answered too.
  std::vector<double> paired_evidence_;
  std::vector<double> log_gains_;  // The logarithm of the best ordinary model's error over its own.
  std::vector<double> evidence_;
  std::vector<uint8_t> leads_;
};

}  // namespace takens
