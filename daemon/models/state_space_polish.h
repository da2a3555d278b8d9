#pragma once

#include "models/state_space_fit.h"
#include "numerics/random.h"

namespace takens {

// On clean data the likelihood rewards extrapolating one step to many digits, and is blind to whether a
// free run stays on the attractor. Added noise makes a model recover from small upsets, so the search always
// sees this much, and only a model whose free runs gain by it is weaned off.
inline constexpr double kSearchDither = 5e-4;
std::vector<double> Dithered(std::span<const double> values, double dither, uint64_t seed);

// The state-space model in service, refined on the whole history.
struct Champion {
  StateSpaceFit fit;
  double dither = kSearchDither;
  double free_run_loss = INFINITY;  // The mean logarithm of the error of its free runs.
  double zeal = 1;  // The share of its budget that polishing gets; it falls while nothing is gained.

  bool empty() const { return fit.model().weights.empty(); }
  void Transfer(Archive& archive);
};

// Lets the search's best challenge the champion, and then spends the budget on the winner: on less dither,
// a finer integrator, and more hidden units.
Champion Polish(Champion champion, Champion entrant, std::span<const double> values, double time,
                numerics::Random& random, Budget& budget);

}  // namespace takens
