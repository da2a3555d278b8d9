#pragma once

#include "models/state_space/state_space_fit.h"
#include "numerics/random.h"

namespace takens {

// Derived: by the Poincare-Bendixson theorem, a flow with fewer coordinates cannot be chaotic.
inline constexpr int kLeastChaoticOrder = 3;

// Looks for the equations behind a short stretch of a series. The loss has many local minima, and a model
// with spare coordinates escapes them far more often than one of the true order. So the search keeps the
// best model of each order, with and without hidden units, and mutates them: it adds a coordinate,
// removes some, or starts afresh. It carries on from one refit to the next.
class StateSpaceSearch {
 public:
  // Brings the kept models' scores up to date with these values.
  void Resume(std::span<const double> values, Budget& budget);
  // Tries one more model. `time` is the number of steps in which the signal turns through a radian.
  void TryCandidate(std::span<const double> values, double time, numerics::Random& random, Budget& budget);
  void ForgetRunnersUp() { kept_.resize(std::min<size_t>(kept_.size(), 1)); }

  const StateSpaceFit* best() const { return kept_.empty() ? nullptr : &kept_.front(); }
  // The best, which must exist, or one that a short stretch cannot tell from it.
  const StateSpaceFit& DrawChallenger(numerics::Random& random) const;
  void Transfer(Archive& archive);

 private:
  // Fits a start on the values from `first` and then on all, and keeps it if it earns a place.
  void Contend(StateSpaceFit fit, std::span<const double> values, size_t first, double most_noise_ratio,
               Budget& budget);
  void Keep(StateSpaceFit fit);

  std::vector<StateSpaceFit> kept_;  // Best first.
  bool shrink_best_ = false;         // The best is new, and may have a coordinate to spare.
};

}  // namespace takens
