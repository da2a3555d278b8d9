#include "models/state_space/candidate_plan.h"

#include <algorithm>

#include "models/state_space/initial_model.h"

namespace takens {
namespace {

// All tuned.
constexpr int kGuesses = 16;
constexpr size_t kCullFactor = 4;
constexpr int kStepsPerRound = 4;           // Of Levenberg-Marquardt. The first round has none.
constexpr double kSecondDelayChance = 0.7;  // At least, for the first hidden coordinate.
constexpr double kGuessWorkPerValue = 3e3;  // In multiplications.

numerics::StateSpace GuessModel(const CandidatePlan& plan, double time, numerics::Random& random) {
  Trajectory trajectory = plan.known;
  while (trajectory.order < plan.order) {
    const double chance = std::max(plan.delay_chance, trajectory.order == 1 ? kSecondDelayChance : 0);
    trajectory.AddCoordinate(GuessCoordinate(trajectory, time, random.Uniform() < chance, random));
    trajectory.Whiten();
  }
  return RegressField(trajectory, plan.units, plan.substeps, random);
}

}  // namespace

StateSpaceFit CandidatePlan::BestStart(std::span<const double> values, double time, double noise_ratio,
                                       numerics::Random& random, Budget& budget) const {
  std::vector<StateSpaceFit> fits;
  for (int i = 0; i < (order > known.order ? kGuesses : 1); ++i) {
    numerics::StateSpace model = GuessModel(*this, time, random);
    budget.Spend(kGuessWorkPerValue * values.size());
    model.process_noise *= noise_ratio;
    fits.emplace_back(std::move(model));
    if (budget.stopped()) break;
  }
  StateSpaceFit::Effort effort{.nonmonotone = true, .hasty = true, .most_noise_ratio = noise_ratio};
  for (; fits.size() > 1; effort.steps += kStepsPerRound) {
    for (StateSpaceFit& fit : fits) fit.Improve(values, effort, budget);
    std::ranges::stable_sort(fits, {}, &StateSpaceFit::score);
    fits.resize(std::max<size_t>(fits.size() / kCullFactor, 1));
  }
  return std::move(fits.front());
}

}  // namespace takens
