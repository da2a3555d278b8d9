#include "models/state_space_search.h"

#include <algorithm>
#include <utility>

#include "archive/archive.h"
#include "models/state_space_start.h"

namespace takens {
namespace {

constexpr int kSearchUnits = 8;

void AddGuess(Trajectory& trajectory, double time, double chance_of_delay, numerics::Random& random) {
  trajectory.AddCoordinate(GuessCoordinate(trajectory, time, random.Uniform() < chance_of_delay, random));
  trajectory.Whiten();
}

numerics::StateSpace Newcomer(std::span<const double> values, double time, bool first,
                              numerics::Random& random) {
  // A signal that moves far in one step may be a map.
  const bool map = time < 1 || (time < 2 && random.Below(2) == 0);
  const int order = map ? 2 + random.Below(time < 1 ? 3 : 5) : first ? 4 : 3 + random.Below(4);
  Trajectory trajectory{1, {values.begin(), values.end()}};
  // Hidden units can bend plain delays into coordinates; a quadratic needs luckier ones.
  const int units = !first && random.Below(map ? 2 : 5) == 0 ? kSearchUnits : 0;
  while (trajectory.order < order)
    AddGuess(trajectory, time, map || units > 0 ? 1 : trajectory.order == 1 ? 0.7 : 0.3, random);
  return RegressField(trajectory, units, map ? 0 : 1, random);
}

// One draw picks the change: from low to high, drop a coordinate, swap one, add one, or add hidden units.
numerics::StateSpace Offspring(const numerics::StateSpace& parent, std::span<const double> values,
                               double time, bool simplify, numerics::Random& random) {
  using numerics::StateSpace;
  const double draw = simplify ? 0 : random.Uniform();
  if (draw > 0.8 && parent.units == 0) return WithUnits(parent, kSearchUnits, random);

  Trajectory trajectory = FilterTrajectory(parent, values);
  trajectory.Whiten();
  const int least_order = StateSpace::kLeastOrder + (parent.substeps > 0 ? 1 : 0);
  if (draw < (parent.order == StateSpace::kMostOrder ? 0.8 : 0.4) && parent.order > least_order) {
    trajectory = WithoutSpareCoordinate(trajectory, parent.substeps, random);
  }
  if (draw > 0.2 && trajectory.order < StateSpace::kMostOrder) {
    AddGuess(trajectory, time, parent.substeps == 0 ? 0.7 : 0.2, random);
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
    fit.Improve(values, {.steps = kept_.empty() ? 12 : 3, .tolerance = 3e-3}, budget);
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
  if (kept_.empty() || fit.score() < kept_[0].score() - 0.02) shrink_best_ = true;
  kept_.insert(std::ranges::upper_bound(kept_, fit.score(), {}, &StateSpaceFit::score), std::move(fit));
  if (kept_.size() > 4U) kept_.pop_back();
}

void StateSpaceSearch::Breed(std::span<const double> values, double time, numerics::Random& random,
                             Budget& budget) {
  const double noise_ratio = std::exp(random.Uniform(-3.5, 3.0));
  const bool simplify = std::exchange(shrink_best_, false) &&
                        (kept_[0].model().order > (time < 2 ? 2 : 3) || kept_[0].model().units > 0);
  StateSpaceFit fit;
  if (!simplify && (kept_.size() < 2 || random.Uniform() < 0.4)) {
    fit = StateSpaceFit(Newcomer(values, time, kept_.empty(), random));
  } else {
    const size_t parent = simplify ? 0 : std::pow(random.Uniform(), 2) * kept_.size();
    fit = StateSpaceFit(Offspring(kept_[parent].model(), values, time, simplify, random));
    budget.Spend(3e7);
  }

  // A fit that starts from a working model's weights has no need to be held to a low noise ratio.
  StateSpaceFit::Effort effort{.steps = 60, .tolerance = 4e-3, .bold = true};
  if (fit.model().process_noise == fit.model().measurement_noise) effort.most_noise_ratio = noise_ratio;
  fit.Improve(values, effort, budget);
  fit.Improve(values, {.steps = 6, .tolerance = 4e-3}, budget);
  const double bar = kept_.empty() ? INFINITY : kept_[0].score();
  if (fit.score() < bar + 0.3) fit.Improve(values, {.steps = 31, .tolerance = 3e-3, .bold = true}, budget);
  // Only a close fit can tell the integrator's error from the model's.
  if (fit.score() < bar + 0.2) fit.Sharpen(values, budget);
  Keep(std::move(fit));
}

void StateSpaceSearch::Transfer(Archive& archive) {
  archive(1, kept_)(2, shrink_best_);
  archive.Require(!shrink_best_ || !kept_.empty(), "a search is invalid");
}

}  // namespace takens
