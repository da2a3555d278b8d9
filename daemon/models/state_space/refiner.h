#pragma once

#include "models/state_space/state_space_fit.h"
#include "numerics/random.h"

namespace takens {

// On clean data the likelihood rewards extrapolating one step to many digits, and is blind to whether a
// free run stays on the attractor. Added noise makes a model recover from small upsets, so the search always
// sees some, and only a model whose free runs gain by it has it reduced.
inline constexpr double kSearchDither = 5e-4;  // Tuned, in standard deviations.
// That much hides the difference between the true equations and a close imitation, so once a model is
// precise the search sees only this.
inline constexpr double kFineSearchDither = 2e-5;
std::vector<double> Dithered(std::span<const double> values, double dither, uint64_t seed);

// A state-space model that is refined on the whole history.
struct RefinedFit {
  static constexpr double kPreciseScore = -8.2;  // Tuned: that of errors a third of kSearchDither.

  StateSpaceFit fit;
  double dither = kSearchDither;
  double free_run_loss = INFINITY;  // The mean logarithm of the error of its free runs.
  double budget_share = 1;  // The share of its budget that refinement gets; it falls while nothing is gained.

  size_t size() const { return fit.model().weights.size(); }
  bool empty() const { return size() == 0; }
  bool precise() const { return fit.score() < kPreciseScore; }
  void Transfer(Archive& archive);
};

// Refines state-space models on the whole history, and compares them by their free runs.
class Refiner {
 public:
  Refiner(std::span<const double> values, double time, numerics::Random& random, Budget& budget);

  // Picks the better of the model in service, which may be empty, and the search's best. Then spends the
  // budget on it: on less dither, a finer integrator, and more hidden units.
  RefinedFit Refine(RefinedFit incumbent, RefinedFit challenger) const;

 private:
  void ScoreFreeRuns(RefinedFit& refined) const;
  void Improve(RefinedFit& refined, int steps) const;
  void ReduceDither(RefinedFit& refined) const;
  bool Grow(RefinedFit& refined) const;

  std::span<const double> values_;
  size_t leads_;
  numerics::Random& random_;
  uint64_t seed_;
  Budget& budget_;
};

}  // namespace takens
