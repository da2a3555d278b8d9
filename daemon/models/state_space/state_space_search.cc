#include "models/state_space/state_space_search.h"

#include <algorithm>
#include <array>
#include <utility>

#include "archive/archive.h"
#include "models/state_space/candidate_plan.h"
#include "models/state_space/initial_model.h"

namespace takens {
namespace {

// All tuned.
constexpr size_t kPopulation = 6;
constexpr int kSearchUnits = 8;
constexpr double kMapTime = 1;   // In steps per radian. A quicker signal is taken for a map,
constexpr double kFlowTime = 2;  // and a slower one than this for a flow.
constexpr double kRandomStartChance = 0.3;
constexpr int kFirstFlowOrder = 4;
constexpr size_t kMapOrders = 3, kDoubtfulMapOrders = 5;   // How many a start draws from.
constexpr std::array kFlowOrders = {3, 4, 4, 4, 5, 5, 6};  // Each order costs twice the one before.
// The odds of a start with hidden units: for a map or where the best model has them, and otherwise.
constexpr size_t kLikelyUnitsOneIn = 2, kUnlikelyUnitsOneIn = 4;
// The chance that a new coordinate is a delay rather than an integral.
constexpr double kStartDelayChance = 0.3;
constexpr double kMapDelayChance = 0.7, kFlowDelayChance = 0.2;  // In a mutation.
// One uniform draw picks a mutation. Below these it drops coordinates, swaps some, or adds one.
constexpr double kDropBelow = 0.35, kSwapBelow = 0.6, kAddBelow = 0.9;
constexpr double kMutationWork = 6e7;                           // In multiplications.
constexpr double kLeastLogRatioCap = -2, kMostLogRatioCap = 4;  // For Effort::most_noise_ratio.
constexpr size_t kOpeningValues = 400, kOpeningValuesPerWeight = 4;
constexpr StateSpaceFit::Effort kBestResumeEffort{.steps = 12, .tolerance = 3e-3};
constexpr StateSpaceFit::Effort kResumeEffort{.steps = 3, .tolerance = 3e-3};
constexpr StateSpaceFit::Effort kOpeningEffort{
    .steps = 60, .tolerance = 4e-3, .nonmonotone = true, .hasty = true};
constexpr StateSpaceFit::Effort kUncappedEffort{.steps = 6, .tolerance = 4e-3};
constexpr StateSpaceFit::Effort kContenderEffort{
    .steps = 31, .tolerance = 3e-3, .nonmonotone = true, .hasty = true};
constexpr double kContenderMargin = 0.3;    // Within this of the best score, a model is fitted further,
constexpr double kSubstepMargin = 0.2;      // within this it tries a finer integrator,
constexpr double kChallengerMargin = 0.15;  // and within this it may challenge the model in service.
constexpr double kNewBestGain = 0.02;       // A best that is better by this is tried with less.

struct Mutation {
  int kept = 0;     // So many coordinates come from the parent's,
  int guessed = 0;  // and so many are new.
  int units = 0;
};

int LeastOrder(const numerics::StateSpace& model) {
  return model.substeps > 0 ? kLeastChaoticOrder : numerics::StateSpace::kLeastOrder;
}

// The lesser of two draws, which favours the first.
size_t EarlyIndex(size_t count, numerics::Random& random) {
  const size_t first = random.Below(count);
  return std::min(first, random.Below(count));
}

// Up to `count` of the values, from `first` or as near it as they fit.
std::span<const double> Stretch(std::span<const double> values, size_t first, size_t count) {
  count = std::min(count, values.size());
  return values.subspan(std::min(first, values.size() - count), count);
}

CandidatePlan FreshPlan(std::span<const double> values, double time, const StateSpaceFit* best,
                        numerics::Random& random) {
  // A signal that moves far in one step may be a map.
  const bool map = time < kMapTime || (time < kFlowTime && random.Below(2) == 0);
  const int order = map               ? 2 + random.Below(time < kMapTime ? kMapOrders : kDoubtfulMapOrders)
                    : best == nullptr ? kFirstFlowOrder
                                      : kFlowOrders[random.Below(kFlowOrders.size())];
  const bool units =
      best != nullptr &&
      random.Below(map || best->model().units > 0 ? kLikelyUnitsOneIn : kUnlikelyUnitsOneIn) == 0;
  // Hidden units can bend plain delays into coordinates; a quadratic field also needs integrals.
  return {.known = {1, {values.begin(), values.end()}},
          .order = order,
          .units = units ? kSearchUnits : 0,
          .substeps = map ? 0 : 1,
          .delay_chance = map || units ? 1 : kStartDelayChance};
}

Mutation DrawMutation(const numerics::StateSpace& parent, double draw, numerics::Random& random) {
  const int spare = parent.order - LeastOrder(parent);
  const bool drop = spare > 0 && (draw < kSwapBelow || parent.order == numerics::StateSpace::kMostOrder);
  return {.kept = drop ? LeastOrder(parent) + static_cast<int>(EarlyIndex(spare, random)) : parent.order,
          .guessed = drop && draw < kDropBelow ? 0 : 1,
          .units = random.Below(2) == 0 ? 0 : parent.units};
}

CandidatePlan MutatedPlan(const numerics::StateSpace& parent, std::span<const double> values,
                          Mutation mutation, numerics::Random& random, Budget& budget) {
  CandidatePlan plan{.known = FilterTrajectory(parent, values),
                     .order = mutation.kept + mutation.guessed,
                     .units = mutation.units,
                     .substeps = std::min(parent.substeps, mutation.guessed == 0 ? 2 : 1),
                     .delay_chance = parent.substeps == 0 ? kMapDelayChance : kFlowDelayChance};
  plan.known.Whiten();
  if (mutation.kept < parent.order) plan.known = Reduced(plan.known, mutation.kept, parent.substeps, random);
  budget.Spend(kMutationWork);
  return plan;
}

}  // namespace

void StateSpaceSearch::Resume(std::span<const double> values, Budget& budget) {
  std::vector<StateSpaceFit> earlier = std::exchange(kept_, {});
  const bool shrink = shrink_best_;
  for (StateSpaceFit& fit : earlier) {
    fit.Improve(values, kept_.empty() ? kBestResumeEffort : kResumeEffort, budget);
    Keep(std::move(fit));
  }
  shrink_best_ = shrink && !kept_.empty();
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

void StateSpaceSearch::Contend(StateSpaceFit fit, std::span<const double> values, size_t first,
                               double most_noise_ratio, Budget& budget) {
  StateSpaceFit::Effort effort = kOpeningEffort;
  effort.most_noise_ratio = most_noise_ratio;
  const size_t enough = std::max(kOpeningValues, kOpeningValuesPerWeight * fit.model().weights.size());
  fit.Improve(Stretch(values, first, enough), effort, budget);
  fit.Improve(values, kUncappedEffort, budget);
  const double bar = kept_.empty() ? INFINITY : kept_[0].score();
  if (fit.score() < bar + kContenderMargin) fit.Improve(values, kContenderEffort, budget);
  // Only a close fit can tell the integrator's error from the model's.
  if (fit.score() < bar + kSubstepMargin) fit.RefineSubsteps(values, budget);
  Keep(std::move(fit));
}

void StateSpaceSearch::TryCandidate(std::span<const double> values, double time, numerics::Random& random,
                                    Budget& budget) {
  // Each candidate opens on a short stretch of its own, which is cheap and has local minima of its own.
  const size_t first = random.Below(values.size() - std::min(values.size(), kOpeningValues) + 1);
  const std::span<const double> opening = Stretch(values, first, kOpeningValues);
  const auto pursue = [&](const CandidatePlan& plan) {
    const double ratio = std::exp(random.Uniform(kLeastLogRatioCap, kMostLogRatioCap));
    Contend(plan.BestStart(opening, time, ratio, random, budget), values, first, ratio, budget);
  };

  // Only a model that is trusted more than the measurements has coordinates worth inheriting.
  if (std::exchange(shrink_best_, false) &&
      best()->model().process_noise < best()->model().measurement_noise) {
    // The smallest is the cheapest to try, and if it wins the others are needless.
    const numerics::StateSpace parent = best()->model();
    const int most = parent.units > 0 ? parent.order : parent.order - 1;
    for (int order = LeastOrder(parent); order <= most && !shrink_best_; ++order)
      pursue(MutatedPlan(parent, values, {.kept = order}, random, budget));
    return;
  }
  if (kept_.size() < 2 || random.Uniform() < kRandomStartChance)
    return pursue(FreshPlan(opening, time, best(), random));

  const numerics::StateSpace parent = kept_[random.Below(kept_.size())].model();
  const double draw = random.Uniform();
  if (draw > kAddBelow && parent.units == 0) {
    // A fit that starts from a working model's weights has no need to be held to a low noise ratio.
    return Contend(StateSpaceFit(WithUnits(parent, kSearchUnits, random)), values, first,
                   kOpeningEffort.most_noise_ratio, budget);
  }
  const Mutation mutation = DrawMutation(parent, draw, random);
  pursue(MutatedPlan(parent, mutation.guessed > 0 ? opening : values, mutation, random, budget));
}

const StateSpaceFit& StateSpaceSearch::DrawChallenger(numerics::Random& random) const {
  const auto close = [&](const StateSpaceFit& fit) {
    return fit.score() <= best()->score() + kChallengerMargin;
  };
  return kept_[EarlyIndex(std::ranges::count_if(kept_, close), random)];
}

void StateSpaceSearch::Transfer(Archive& archive) {
  archive(1, kept_)(2, shrink_best_);
  archive.Require(!shrink_best_ || !kept_.empty(), "a search is invalid");
}

}  // namespace takens
