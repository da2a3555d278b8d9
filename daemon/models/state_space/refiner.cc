#include "models/state_space/refiner.h"

#include <algorithm>

#include "archive/archive.h"
#include "models/free_run_score.h"
#include "models/state_space/initial_model.h"
#include "models/state_space/state_space_search.h"

namespace takens {

// All tuned.
constexpr size_t kScoredValues = 4000;  // Free runs use only the latest.
constexpr double kCleanScore = -10;     // Below this score there is little noise to average away,
constexpr size_t kCleanValues = 1500, kCleanValuesPerWeight = 10;  // so this many values suffice.
constexpr double kExactTolerance = 1.0, kInexactTolerance = 3.0;   // On the total loss.
// Levenberg-Marquardt steps, by stage.
constexpr int kUpdateSteps = 2, kChallengerSteps = 5, kDitherSteps = 8, kGrowthSteps = 15, kFinalSteps = 30;
constexpr int kThoroughSteps = 50;    // Replaces kDitherSteps, and is nonmonotone,
constexpr size_t kThoroughSize = 60;  // for a model up to this size.
constexpr double kExactDitherFall = 30, kInexactDitherFall = 5.0, kLeastDither = 1e-8;
constexpr int kAddedUnits = 8, kMostGrownUnits = 32;
constexpr size_t kValuesPerWeight = 8;
// Over the number of values: more process noise than this is real.
constexpr double kResolvedNoiseRatio = 0.3;
// How far a free-run loss may exceed the one that it is compared with. A negative margin demands a gain.
constexpr double kUpdateMargin = 0.25;                          // The incumbent, refitted on new values.
constexpr double kUnfittedMargin = -0.3;                        // The challenger as it comes,
constexpr double kFitMargin = 1.0;                              // to be fitted on the whole history,
constexpr double kDitherMargin = 0.5;                           // to have its dither reduced,
constexpr double kSmallerMargin = 0.03, kLargerMargin = -0.03;  // and to win, by its size.
constexpr double kUnditheredMargin = 0.4;    // Dropping dither that the data's noise exceeds.
constexpr double kExactDitherMargin = 0.15;  // Reducing it for an exact model, whose gain may come later.
constexpr double kGrowthMargin = 0.05;       // Adding hidden units.
constexpr double kRefinementGain = 0.05;  // This gain doubles the share of the budget; otherwise it decays.
constexpr double kBudgetShareDecay = 0.7, kLeastBudgetShare = 0.2;

std::vector<double> Dithered(std::span<const double> values, double dither, uint64_t seed) {
  numerics::Random random(seed);
  std::vector<double> dithered(values.begin(), values.end());
  for (double& value : dithered) value += dither * random.Bell();
  return dithered;
}

Refiner::Refiner(std::span<const double> values, double time, numerics::Random& random, Budget& budget)
    : values_(values),
      leads_(FreeRunScore::Leads(time, values.size())),
      random_(random),
      seed_(random.Next()),
      budget_(budget) {}

void Refiner::ScoreFreeRuns(RefinedFit& refined) const {
  const auto recent = values_.last(std::min<size_t>(values_.size(), kScoredValues));
  refined.free_run_loss = refined.fit.FreeRunLoss(recent, leads_, budget_);
}

void Refiner::Improve(RefinedFit& refined, int steps) const {
  const size_t enough =
      refined.fit.score() < kCleanScore ? kCleanValues + kCleanValuesPerWeight * refined.size() : SIZE_MAX;
  const std::vector<double> values =
      Dithered(values_.last(std::min(values_.size(), enough)), refined.dither, seed_);
  const double tolerance = (refined.fit.exact() ? kExactTolerance : kInexactTolerance) / values.size();
  // Hidden units stall a monotone fit early.
  const bool nonmonotone = steps >= kThoroughSteps || (steps > kUpdateSteps && refined.fit.model().units > 0);
  refined.fit.Improve(values, {.steps = steps, .tolerance = tolerance, .nonmonotone = nonmonotone}, budget_);
  if (steps > kUpdateSteps) refined.fit.RefineSubsteps(values, budget_);
  ScoreFreeRuns(refined);
}

void Refiner::ReduceDither(RefinedFit& refined) const {
  while (refined.dither > 0 && budget_.left > 0) {
    RefinedFit reduced = refined;
    // Where the data's own noise dominates, dither has no more to give.
    const bool masked = refined.fit.model().measurement_noise > 2 * refined.dither * refined.dither;
    const double fall = refined.fit.exact() ? kExactDitherFall : kInexactDitherFall;
    reduced.dither = masked || refined.dither < kLeastDither ? 0 : refined.dither / fall;
    if (!masked) reduced.fit.ExpectLessNoise(fall);
    Improve(reduced, !masked && reduced.size() <= kThoroughSize ? kThoroughSteps : kDitherSteps);
    const double margin = masked ? kUnditheredMargin : refined.fit.exact() ? kExactDitherMargin : 0;
    if (reduced.free_run_loss > refined.free_run_loss + margin) return;
    refined = std::move(reduced);
  }
}

bool Refiner::Grow(RefinedFit& refined) const {
  const numerics::StateSpace& model = refined.fit.model();
  // A model that passes for exact may be using spare coordinates to mimic a term that it lacks.
  const bool mimics = refined.dither == 0 && model.order > kLeastChaoticOrder &&
                      model.process_noise * values_.size() > kResolvedNoiseRatio * model.measurement_noise;
  // Units cannot add digits to a model that already has many.
  if ((refined.fit.exact() && !mimics) || refined.fit.score() < kCleanScore ||
      model.units >= kMostGrownUnits || budget_.left <= 0)
    return false;
  RefinedFit larger = refined;
  larger.fit = StateSpaceFit(WithUnits(model, model.units + kAddedUnits, random_));
  if (larger.size() * kValuesPerWeight > values_.size()) return false;
  Improve(larger, kGrowthSteps);
  if (larger.fit.score() > refined.fit.score() ||
      larger.free_run_loss > refined.free_run_loss + kGrowthMargin)
    return false;
  refined = std::move(larger);
  return true;
}

RefinedFit Refiner::Refine(RefinedFit incumbent, RefinedFit challenger) const {
  const auto consider = [&](const RefinedFit& rival, double margin) {
    if (incumbent.empty() || rival.free_run_loss < incumbent.free_run_loss + margin) incumbent = rival;
  };
  const double budget_share = incumbent.budget_share;
  double earlier_loss = INFINITY;
  if (!incumbent.empty()) {
    ScoreFreeRuns(incumbent);
    earlier_loss = incumbent.free_run_loss;
    RefinedFit updated = incumbent;
    Improve(updated, kUpdateSteps);
    consider(updated, kUpdateMargin);
  }

  // The challenger is also scored as it is, since the older values may follow other equations.
  ScoreFreeRuns(challenger);
  consider(challenger, kUnfittedMargin);
  if (incumbent.dither >= challenger.dither || challenger.fit.exact() != incumbent.fit.exact() ||
      challenger.free_run_loss < incumbent.free_run_loss + kFitMargin ||
      challenger.size() < incumbent.size()) {
    Improve(challenger, kChallengerSteps);
    if (challenger.fit.exact() || challenger.free_run_loss < incumbent.free_run_loss + kDitherMargin)
      ReduceDither(challenger);
    consider(challenger, challenger.size() < incumbent.size() ? kSmallerMargin : kLargerMargin);
  }

  ReduceDither(incumbent);
  while (Grow(incumbent) && incumbent.fit.converged()) ReduceDither(incumbent);
  if (budget_.left > 0) {
    RefinedFit updated = incumbent;
    Improve(updated, updated.precise() && updated.size() <= kThoroughSize ? kThoroughSteps : kFinalSteps);
    consider(updated, kUpdateMargin);
  }
  incumbent.budget_share = incumbent.free_run_loss < earlier_loss - kRefinementGain
                               ? std::min(2 * budget_share, 1.0)
                               : std::max(kBudgetShareDecay * budget_share, kLeastBudgetShare);
  return incumbent;
}

void RefinedFit::Transfer(Archive& archive) {
  archive(1, fit)(2, dither)(3, free_run_loss)(4, budget_share);
  archive.Require(budget_share >= 0 && budget_share <= 1, "a dynamics model is invalid");
}

}  // namespace takens
