#include "models/state_space_search.h"

#include <algorithm>
#include <utility>

#include "archive/archive.h"
#include "models/state_space_start.h"

namespace takens {
namespace {

constexpr int kSearchUnits = 8;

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
  using numerics::StateSpace;
  const auto add_coordinate = [&](Trajectory& trajectory, double chance_of_delay) {
    trajectory.AddCoordinate(GuessCoordinate(trajectory, time, random.Uniform() < chance_of_delay, random));
    trajectory.Whiten();
  };
  double ratio = std::exp(random.Uniform(-3.5, 3.0));
  StateSpace start;
  const bool shrink = std::exchange(shrink_best_, false) &&
                      (kept_[0].model().order > (time < 2 ? 2 : 3) || kept_[0].model().units > 0);
  if (!shrink && (kept_.size() < 2 || random.Uniform() < 0.4)) {
    // A signal that moves far in one step may be a map, and needs finer steps if it is a flow.
    const bool map = time < 1 || (time < 2 && random.Below(2) == 0);
    const int order = map ? 2 + random.Below(time < 1 ? 3 : 5) : kept_.empty() ? 4 : 3 + random.Below(4);
    Trajectory trajectory{1, {values.begin(), values.end()}};
    while (trajectory.order < order) add_coordinate(trajectory, map ? 1 : trajectory.order == 1 ? 0.7 : 0.3);
    start = RegressField(trajectory, map && random.Below(2) == 0 ? kSearchUnits : 0, map ? 0 : 1, random);
  } else {
    const StateSpace& parent = kept_[shrink ? 0 : std::pow(random.Uniform(), 2) * kept_.size()].model();
    const double choice = shrink ? 0 : random.Uniform();
    Trajectory trajectory = FilterTrajectory(parent, values);
    trajectory.Whiten();
    if (choice > 1 - 0.2 && parent.units == 0) {
      start = WithUnits(parent, kSearchUnits, random);
      ratio = 1e4;
    } else {
      const bool drop = parent.order == StateSpace::kMostOrder ? choice < 0.8 : choice < 0.4;
      if (drop && parent.order > StateSpace::kLeastOrder + (parent.substeps > 0 ? 1 : 0)) {
        trajectory = WithoutSpareCoordinate(trajectory, parent.substeps, random);
        budget.Spend(3e7);
      }
      if (!shrink && choice > 0.2 && trajectory.order < StateSpace::kMostOrder) {
        add_coordinate(trajectory, parent.substeps == 0 ? 0.7 : 0.2);
      }
      start = RegressField(trajectory,
                           shrink && trajectory.order == parent.order ? 0 : random.Below(2) * parent.units,
                           std::min(parent.substeps, trajectory.order < parent.order ? 2 : 1), random);
    }
  }

  StateSpaceFit fit(std::move(start));
  fit.Improve(values, {.steps = 60, .tolerance = 4e-3, .most_noise_ratio = ratio}, budget);
  const double bar = kept_.empty() ? INFINITY : kept_[0].score();
  fit.Improve(values, {.steps = 6, .tolerance = 4e-3}, budget);
  if (fit.score() < bar + 0.3) fit.Improve(values, {.steps = 31, .tolerance = 3e-3}, budget);
  // Only a close fit can tell the integrator's error from the model's.
  if (fit.score() < bar + 0.2) fit.Sharpen(values, budget);
  Keep(std::move(fit));
}

void StateSpaceSearch::Transfer(Archive& archive) {
  archive(kept_, shrink_best_);
  archive.Require(!shrink_best_ || !kept_.empty(), "a search is invalid");
}

}  // namespace takens
