#include "models/state_space/state_space_fit.h"

#include <algorithm>
#include <cassert>

#include "archive/archive.h"
#include "models/free_run_score.h"
#include "numerics/least_squares.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// All tuned, unless said otherwise. Losses are per value.
constexpr double kOverdraft = 5e8;  // A fit under way may overrun its budget by this.
// Of a normal prior on the weights. It matters only where the data say nothing, so a unit can bend sharply.
constexpr double kPriorPrecision = 0.1;
constexpr double kLeastNoise = 1e-24;       // Of the measurement, as a variance.
constexpr double kLeastNoiseRatio = 1e-9;   // Process noise over measurement noise.
constexpr int kMostRescalings = 4;          // Of both noises, by the factor that the filter suggests,
constexpr double kRescaleTolerance = 0.15;  // until its logarithm is within this.
constexpr double kRelaxation = 1.6;         // Over-relaxes that factor.
constexpr double kLeastRescale = 1e-2, kMostRescale = 1e2;
// The measurement noise takes this share of a step in the ratio's logarithm: a line in that logarithm.
constexpr double kShareAtEqualNoise = 0.3, kShareSlope = 0.07, kLeastNoiseShare = 0.05, kMostNoiseShare = 0.9;
constexpr double kNearRatioCap = 0.99;  // Above this share of its cap, the ratio only falls.
constexpr double kNoiseStepGrowth = 1.5, kNoiseStepShrink = 0.6, kLeastNoiseStep = 0.5, kMostNoiseStep = 2.5;
constexpr int kStepsPerHastyTuning = 4;
constexpr int kExactProbes = 4;  // Of the ratio, as an exact fit resumes: it falls with every new value.
constexpr double kLeastRatioWithLessNoise = 0.1;
constexpr int kDampingAttempts = 4;
constexpr double kMostDamping = 1;  // A fit that needs this has stalled,
constexpr int kStepsToStall = 3;    // unless it has only just resumed.
constexpr double kDampingFall = 4, kDampingRise = 5.0;
constexpr double kLeastDamping = 1e-16, kRounding = 1e-14;  // Derived: near rounding error.
constexpr double kNonmonotoneRise = 0.1;
constexpr double kNonmonotoneMemory = 6.0, kMonotoneMemory = 2;  // Of the mean gain, in steps.
constexpr double kFirstGain = 4, kMostGain = 30.0;               // In tolerances.
constexpr double kLossPerWeight = 1.5;  // The penalty for overfitting, of the kind of Akaike's.
// When a finer integrator is fitted, and kept. The least error limits a model that is otherwise exact.
struct SubstepRule {
  double least_effect, gain_per_substep;  // On the loss.
  StateSpaceFit::Effort effort;
};
constexpr SubstepRule kInexactSubsteps{0.05, 0.01, {.steps = 10, .tolerance = 0.02}};
constexpr SubstepRule kExactSubsteps{0.01, 0.005, {.steps = 10, .tolerance = 0.002}};
constexpr size_t kFilterWarmUp = 64;  // Steps before the first free run.
constexpr size_t kFreeRuns = 48;
constexpr double kFreeRunBound = 10;  // In standard deviations.
// The model of work, in multiplications.
constexpr int kRungeKuttaStages = 4;             // Derived.
constexpr int kNarrowLanes = 4, kWideLanes = 8;  // The vector widths that hold a state.
constexpr double kWorkPerStep = 900, kWorkPerLane = 10, kWorkPerTerm = 3.0;
constexpr double kCurvatureWork = 0.4;  // For each pair of weights and each value.
constexpr double kSolveCubicDivisor = 4.0, kSolveSquareWork = 30;

using numerics::FilterPass;
using numerics::StateSpace;

double PriorLoss(const StateSpace& model, size_t count) {
  return kPriorPrecision * numerics::Dot(model.weights, model.weights.data()) / (2 * count + 2);
}

double Relaxed(double noise_factor) {
  return std::clamp(std::pow(noise_factor, kRelaxation), kLeastRescale, kMostRescale);
}

double Stages(const StateSpace& model) { return std::max(kRungeKuttaStages * model.substeps, 1); }

double FilterWork(const StateSpace& model) {
  const double lanes = model.order > kNarrowLanes ? kWideLanes : kNarrowLanes;
  return kWorkPerStep + Stages(model) * lanes * model.order *
                            (kWorkPerTerm * model.order + kWorkPerTerm * model.units + kWorkPerLane);
}

FilterPass Measure(const StateSpace& model, std::span<const double> values, Budget& budget) {
  FilterPass pass;
  numerics::RunFilter(model, values, pass);
  budget.Spend(FilterWork(model) * values.size());
  pass.loss += PriorLoss(model, pass.count);
  return pass;
}

}  // namespace

void StateSpaceFit::ExpectLessNoise(double factor) {
  model_.measurement_noise = std::max(model_.measurement_noise / (factor * factor), kLeastNoise);
  model_.process_noise = std::max(model_.process_noise, kLeastRatioWithLessNoise * model_.measurement_noise);
}

void StateSpaceFit::FollowNoise(double factor) {
  const double noise = std::clamp(Relaxed(factor) * model_.measurement_noise, kLeastNoise, 1.0);
  model_.process_noise *= noise / model_.measurement_noise;
  model_.measurement_noise = noise;
}

void StateSpaceFit::TuneNoise(std::span<const double> values, double most_ratio, int probes, FilterPass& pass,
                              Budget& budget) {
  const auto attempt = [&](double measurement, double process) {
    StateSpace trial = model_;
    trial.measurement_noise = std::clamp(model_.measurement_noise * measurement, kLeastNoise, 1.0);
    trial.process_noise =
        std::clamp(model_.process_noise * process, kLeastNoiseRatio * trial.measurement_noise,
                   most_ratio * trial.measurement_noise);
    const FilterPass result = Measure(trial, values, budget);
    if (!(result.loss < pass.loss)) return false;
    model_ = std::move(trial);
    pass = result;
    return true;
  };
  for (int i = 0; i < kMostRescalings && std::abs(std::log(pass.noise_factor)) > kRescaleTolerance; ++i) {
    const double factor = Relaxed(pass.noise_factor);
    if (!attempt(factor, factor)) break;
  }
  // Their ratio is searched one probe at a time, with a step that grows on success and turns on failure.
  for (int misses = 0; probes > 0 && misses < 2; --probes) {
    const double step = noise_step_;
    const double ratio = model_.process_noise / model_.measurement_noise;
    const double share =
        std::clamp(kShareAtEqualNoise + kShareSlope * std::log(ratio), kLeastNoiseShare, kMostNoiseShare);
    const bool gained = (step < 0 || ratio < kNearRatioCap * most_ratio) &&
                        attempt(std::exp(-share * step), std::exp((1 - share) * step));
    noise_step_ = gained ? std::clamp(kNoiseStepGrowth * step, -kMostNoiseStep, kMostNoiseStep)
                         : -std::copysign(std::max(kNoiseStepShrink * std::abs(step), kLeastNoiseStep), step);
    misses += gained ? 0 : 1;
  }
}

void StateSpaceFit::StepWeights(std::span<const double> values, bool nonmonotone, FilterPass& pass,
                                Budget& budget) {
  const size_t size = model_.weights.size();
  std::vector<double> curvature(size * size);
  std::vector<double> descent(size);
  FilterPass linear{.curvature = curvature, .descent = descent};
  numerics::RunFilter(model_, values, linear);
  budget.Spend(values.size() *
               (FilterWork(model_) +
                size * (kCurvatureWork * size + model_.order * (2 * Stages(model_) + model_.order))));

  pass.loss = linear.loss + PriorLoss(model_, linear.count);
  pass.noise_factor = linear.noise_factor;

  double typical = 0;
  for (size_t j = 0; j < size; ++j) typical += std::log(curvature[j * size + j] + kPriorPrecision) / size;
  for (int attempt = 0; attempt < kDampingAttempts; ++attempt) {
    std::vector<double> damped = curvature;
    std::vector<double> step = descent;
    for (size_t j = 0; j < size; ++j) {
      // Marquardt's scaling goes further from a poor start, and Levenberg's along a narrow valley.
      const double own = curvature[j * size + j];
      damped[j * size + j] += damping_ * (nonmonotone ? own + kPriorPrecision : std::exp(typical)) +
                              kPriorPrecision + kRounding * own;
      step[j] -= kPriorPrecision * model_.weights[j];
    }
    budget.Spend(size * size * (size / kSolveCubicDivisor + kSolveSquareWork));
    if (numerics::SolvePositive(damped, step)) {
      StateSpace trial = model_;
      for (size_t j = 0; j < size; ++j) trial.weights[j] += step[j];
      if (const FilterPass result = Measure(trial, values, budget);
          result.loss < pass.loss + (nonmonotone ? kNonmonotoneRise : 0)) {
        damping_ = std::max(damping_ / kDampingFall, kLeastDamping);
        model_ = std::move(trial);
        pass = result;
        return;
      }
    }
    damping_ = std::min(damping_ * kDampingRise, kMostDamping);
  }
}

void StateSpaceFit::Improve(std::span<const double> values, Effort effort, Budget& budget) {
  assert(model_.weights.size() == model_.weight_count());
  model_.process_noise = std::min(model_.process_noise, effort.most_noise_ratio * model_.measurement_noise);
  FilterPass pass = Measure(model_, values, budget);
  StateSpace best = model_;
  double least = pass.loss;
  const double memory = effort.nonmonotone ? kNonmonotoneMemory : kMonotoneMemory;
  double recent_gain = kFirstGain * effort.tolerance;
  converged_ = false;
  for (int i = 0; i < effort.steps && budget.left > -kOverdraft && !converged_ && std::isfinite(pass.loss);
       ++i) {
    if (effort.hasty && (i + 1) % kStepsPerHastyTuning != 0) {
      FollowNoise(pass.noise_factor);
    } else {
      TuneNoise(values, effort.most_noise_ratio, i == 0 && exact() ? kExactProbes : 1, pass, budget);
    }
    StepWeights(values, effort.nonmonotone, pass, budget);
    recent_gain += (std::clamp(least - pass.loss, 0.0, kMostGain * effort.tolerance) - recent_gain) / memory;
    converged_ = recent_gain < effort.tolerance || (damping_ >= kMostDamping && i >= kStepsToStall);
    if (pass.loss < least) {
      least = pass.loss;
      best = model_;
    }
  }
  model_ = std::move(best);
  score_ = least + kLossPerWeight * model_.weights.size() / (pass.count + 1);
}

void StateSpaceFit::RefineSubsteps(std::span<const double> values, Budget& budget) {
  while (model_.substeps > 0 && 2 * model_.substeps <= StateSpace::kMostSubsteps && budget.left > 0) {
    const SubstepRule& rule = exact() ? kExactSubsteps : kInexactSubsteps;
    StateSpaceFit finer = *this;
    finer.model_.substeps *= 2;
    const double change = Measure(finer.model_, values, budget).loss - Measure(model_, values, budget).loss;
    if (std::abs(change) < rule.least_effect) return;
    finer.Improve(values, rule.effort, budget);
    if (finer.score_ > score_ - rule.gain_per_substep * model_.substeps) return;
    *this = std::move(finer);
  }
}

double StateSpaceFit::FreeRunLoss(std::span<const double> values, size_t leads, Budget& budget) const {
  const size_t spacing = 1 + values.size() / kFreeRuns;
  std::vector<double> belief(model_.belief_size());
  std::vector<double> run(leads);
  std::vector<double> deviations(leads);
  FreeRunScore score;
  for (size_t origin = 0; origin + leads <= values.size(); ++origin) {
    if (origin >= kFilterWarmUp && origin % spacing == 0) {
      const size_t made = numerics::RunFree(model_, belief, kFreeRunBound, run, deviations);
      budget.Spend(FilterWork(model_) * (made + 2 * spacing));
      score.Add(std::span(run).first(made), values.subspan(origin, leads));
    }
    numerics::UpdateBelief(model_, values[origin], belief);
  }
  return score.loss();
}

void StateSpaceFit::Transfer(Archive& archive) {
  archive(1, model_.order)(2, model_.units)(3, model_.substeps)(4, model_.measurement_noise)(
      5, model_.process_noise)(6, model_.weights)(7, damping_)(8, noise_step_)(9, score_)(10, converged_);
  archive.Require(model_.order >= StateSpace::kLeastOrder && model_.order <= StateSpace::kMostOrder &&
                      model_.units >= 0 && model_.units <= StateSpace::kMostUnits &&
                      model_.units % StateSpace::kUnitsMultiple == 0 && model_.substeps >= 0 &&
                      model_.substeps <= StateSpace::kMostSubsteps &&
                      model_.weights.size() == model_.weight_count(),
                  "a state-space model is invalid");
}

}  // namespace takens
