#include "models/state_space/state_space_search.h"

#include <algorithm>
#include <utility>

#include "archive/archive.h"
#include "models/state_space/initial_model.h"

namespace takens {
namespace {

// All tuned.
constexpr size_t kPopulation = 4;
constexpr int kSearchUnits = 8;
constexpr double kMapTime = 1;   // In steps per radian. A quicker signal is taken for a map,
constexpr double kFlowTime = 2;  // and a slower one than this for a flow.
constexpr double kRandomStartChance = 0.4;
constexpr int kFirstFlowOrder = 4;
constexpr size_t kMapOrders = 3, kDoubtfulMapOrders = 5, kFlowOrders = 4;  // How many a start draws from.
constexpr size_t kMapUnitsOneIn = 2, kFlowUnitsOneIn = 5;  // The odds of a start with hidden units.
// The chance that a new coordinate is a delay rather than an integral.
constexpr double kSecondDelayChance = 0.7, kLaterDelayChance = 0.3;  // In a start.
constexpr double kMapDelayChance = 0.7, kFlowDelayChance = 0.2;      // In a mutation.
// One uniform draw picks a mutation. Below these it drops a coordinate, swaps one, or adds one.
constexpr double kDropBelow = 0.2, kSwapBelow = 0.4, kAddBelow = 0.8;
constexpr double kMutationWork = 3e7;                               // In multiplications.
constexpr double kLeastLogRatioCap = -3.5, kMostLogRatioCap = 3.0;  // For Effort::most_noise_ratio.
constexpr StateSpaceFit::Effort kBestResumeEffort{.steps = 12, .tolerance = 3e-3};
constexpr StateSpaceFit::Effort kResumeEffort{.steps = 3, .tolerance = 3e-3};
constexpr StateSpaceFit::Effort kOpeningEffort{.steps = 60, .tolerance = 4e-3, .nonmonotone = true};
constexpr StateSpaceFit::Effort kUncappedEffort{.steps = 6, .tolerance = 4e-3};
constexpr StateSpaceFit::Effort kContenderEffort{.steps = 31, .tolerance = 3e-3, .nonmonotone = true};
constexpr double kContenderMargin = 0.3;  // Within this of the best score, a model is fitted further,
constexpr double kSubstepMargin = 0.2;    // and within this it tries a finer integrator.
constexpr double kNewBestGain = 0.02;     // A best that is better by this is tried with less.

void AddGuess(Trajectory& trajectory, double time, double chance_of_delay, numerics::Random& random) {
  trajectory.AddCoordinate(GuessCoordinate(trajectory, time, random.Uniform() < chance_of_delay, random));
  trajectory.Whiten();
}

numerics::StateSpace RandomStart(std::span<const double> values, double time, bool first,
                                 numerics::Random& random) {
  // A signal that moves far in one step may be a map.
  const bool map = time < kMapTime || (time < kFlowTime && random.Below(2) == 0);
  const int order = map     ? 2 + random.Below(time < kMapTime ? kMapOrders : kDoubtfulMapOrders)
                    : first ? kFirstFlowOrder
                            : kLeastChaoticOrder + random.Below(kFlowOrders);
  Trajectory trajectory{1, {values.begin(), values.end()}};
  // Hidden units can bend plain delays into coordinates; a quadratic field also needs integrals.
  const int units = !first && random.Below(map ? kMapUnitsOneIn : kFlowUnitsOneIn) == 0 ? kSearchUnits : 0;
  while (trajectory.order < order) {
    const double chance = trajectory.order == 1 ? kSecondDelayChance : kLaterDelayChance;
    AddGuess(trajectory, time, map || units > 0 ? 1 : chance, random);
  }
  return RegressField(trajectory, units, map ? 0 : 1, random);
}

// The parent with a coordinate dropped, swapped or added, or with hidden units.
numerics::StateSpace MutatedModel(const numerics::StateSpace& parent, std::span<const double> values,
                                  double time, bool simplify, numerics::Random& random) {
  using numerics::StateSpace;
  const double draw = simplify ? 0 : random.Uniform();
  if (draw > kAddBelow && parent.units == 0) return WithUnits(parent, kSearchUnits, random);

  Trajectory trajectory = FilterTrajectory(parent, values);
  trajectory.Whiten();
  const int least_order = StateSpace::kLeastOrder + (parent.substeps > 0 ? 1 : 0);
  if (draw < (parent.order == StateSpace::kMostOrder ? kAddBelow : kSwapBelow) &&
      parent.order > least_order) {
    trajectory = WithoutSpareCoordinate(trajectory, parent.substeps, random);
  }
  if (draw > kDropBelow && trajectory.order < StateSpace::kMostOrder) {
    AddGuess(trajectory, time, parent.substeps == 0 ? kMapDelayChance : kFlowDelayChance, random);
  }
  const int units = simplify && trajectory.order == parent.order ? 0 : random.Below(2) * parent.units;
  return RegressField(trajectory, units, std::min(parent.substeps, trajectory.order < parent.order ? 2 : 1),
                      random);
}

}  // namespace

void StateSpaceSearch::Resume(std::span<const double> values, Budget& budget) {
  std::vector<StateSpaceFit> earlier = std::exchange(kept_, {});
  const bool shrink = shrink_best_;
  for (StateSpaceFit& fit : earlier) {
    fit.Improve(values, kept_.empty() ? kBestResumeEffort : kResumeEffort, budget);
    Keep(std::move(fit));
  }
  shrink_best_ = shrink;
}

void StateSpaceSearch::Keep(StateSpaceFit fit) {
  if (!std::isfinite(fit.score())) return;
  const auto rival = std::ranges::find_if(kept_, [&](const StateSpaceFit& other) {
    return other.model().order == fit.model().order && other.model().units == fit.model().units;
  });
  if (rival != kept_.end()) {
    if (rival->score() <= fit.score()) return;
    kept_.erase(rival);
  }
  if (kept_.empty() || fit.score() < kept_[0].score() - kNewBestGain) shrink_best_ = true;
  kept_.insert(std::ranges::upper_bound(kept_, fit.score(), {}, &StateSpaceFit::score), std::move(fit));
  if (kept_.size() > kPopulation) kept_.pop_back();
}

void StateSpaceSearch::TryCandidate(std::span<const double> values, double time, numerics::Random& random,
                                    Budget& budget) {
  const double noise_ratio = std::exp(random.Uniform(kLeastLogRatioCap, kMostLogRatioCap));
  const bool simplify =
      std::exchange(shrink_best_, false) &&
      (kept_[0].model().order > (time < kFlowTime ? 2 : kLeastChaoticOrder) || kept_[0].model().units > 0);
  StateSpaceFit fit;
  if (!simplify && (kept_.size() < 2 || random.Uniform() < kRandomStartChance)) {
    fit = StateSpaceFit(RandomStart(values, time, kept_.empty(), random));
  } else {
    const size_t parent = simplify ? 0 : std::pow(random.Uniform(), 2) * kept_.size();
    fit = StateSpaceFit(MutatedModel(kept_[parent].model(), values, time, simplify, random));
    budget.Spend(kMutationWork);
  }

  // A fit that starts from a working model's weights has no need to be held to a low noise ratio.
  StateSpaceFit::Effort effort = kOpeningEffort;
  if (fit.model().process_noise == fit.model().measurement_noise) effort.most_noise_ratio = noise_ratio;
  fit.Improve(values, effort, budget);
  fit.Improve(values, kUncappedEffort, budget);
  const double bar = kept_.empty() ? INFINITY : kept_[0].score();
  if (fit.score() < bar + kContenderMargin) fit.Improve(values, kContenderEffort, budget);
  // Only a close fit can tell the integrator's error from the model's.
  if (fit.score() < bar + kSubstepMargin) fit.RefineSubsteps(values, budget);
  Keep(std::move(fit));
}

void StateSpaceSearch::Transfer(Archive& archive) {
  archive(1, kept_)(2, shrink_best_);
  archive.Require(!shrink_best_ || !kept_.empty(), "a search is invalid");
}

}  // namespace takens
