#include "models/state_space_fit.h"

#include <algorithm>

#include "archive/archive.h"
#include "models/free_run.h"
#include "numerics/least_squares.h"

namespace takens {
namespace {

using numerics::FilterPass;
using numerics::StateSpace;

// A fit that is under way may overrun the budget by this much, since half a fit is worth nothing.
constexpr double kOverdraft = 5e8;

// Of a normal prior on the weights, which matters only where the data say nothing.
double PriorPrecision(const StateSpace& model) { return model.units == 0 ? 0.1 : 1.0; }

double Stages(const StateSpace& model) { return std::max(4 * model.substeps, 1); }

double FilterWork(const StateSpace& model) {
  const double lanes = model.order > 4 ? 8 : 4;
  return 900 + Stages(model) * lanes * model.order * (3.0 * model.order + 3 * model.units + 10);
}

FilterPass Measure(const StateSpace& model, std::span<const double> values, Budget& budget) {
  FilterPass pass;
  numerics::RunFilter(model, values, pass);
  budget.Spend(FilterWork(model) * values.size());
  for (const double weight : model.weights)
    pass.loss += PriorPrecision(model) * weight * weight / (2 * pass.count + 2);
  return pass;
}

}  // namespace

void StateSpaceFit::TuneNoise(std::span<const double> values, double most_ratio, FilterPass& pass,
                              Budget& budget) {
  const auto attempt = [&](double measurement, double process) {
    StateSpace trial = model_;
    trial.measurement_noise = std::clamp(model_.measurement_noise * measurement, 1e-24, 1.0);
    trial.process_noise = std::clamp(model_.process_noise * process, 1e-9 * trial.measurement_noise,
                                     most_ratio * trial.measurement_noise);
    const FilterPass result = Measure(trial, values, budget);
    if (!(result.loss < pass.loss)) return false;
    model_ = std::move(trial);
    pass = result;
    return true;
  };
  for (int i = 0; i < 4 && std::abs(std::log(pass.noise_factor)) > 0.15; ++i) {
    const double factor = std::clamp(std::pow(pass.noise_factor, 1.6), 1e-2, 1e2);
    if (!attempt(factor, factor)) break;
  }
  // Their ratio is searched one probe at a time, with a step that grows on success and turns on failure.
  const double step = noise_step_;
  const double ratio = model_.process_noise / model_.measurement_noise;
  const double share = std::clamp(0.3 + 0.07 * std::log(ratio), 0.05, 0.9);
  const bool gained = (step < 0 || ratio < 0.99 * most_ratio) &&
                      attempt(std::exp(-share * step), std::exp((1 - share) * step));
  noise_step_ =
      gained ? std::clamp(1.5 * step, -2.5, 2.5) : -std::copysign(std::max(0.6 * std::abs(step), 0.5), step);
}

void StateSpaceFit::StepWeights(std::span<const double> values, bool bold, FilterPass& pass, Budget& budget) {
  const size_t size = model_.weights.size();
  std::vector<double> curvature(size * size);
  std::vector<double> descent(size);
  FilterPass linear{.curvature = curvature, .descent = descent};
  numerics::RunFilter(model_, values, linear);
  budget.Spend(values.size() * (FilterWork(model_) +
                                size * (0.4 * size + model_.order * (2 * Stages(model_) + model_.order))));

  const double precision = PriorPrecision(model_);
  double typical = 0;
  for (size_t j = 0; j < size; ++j) typical += std::log(curvature[j * size + j] + precision) / size;
  for (int attempt = 0; attempt < 4; ++attempt) {
    std::vector<double> damped = curvature;
    std::vector<double> step = descent;
    for (size_t j = 0; j < size; ++j) {
      damped[j * size + j] += damping_ * std::exp(typical) + precision + 1e-14 * curvature[j * size + j];
      step[j] -= precision * model_.weights[j];
    }
    budget.Spend(size * size * (size / 4.0 + 30));
    if (numerics::SolvePositive(damped, step)) {
      StateSpace trial = model_;
      for (size_t j = 0; j < size; ++j) trial.weights[j] += step[j];
      if (const FilterPass result = Measure(trial, values, budget);
          result.loss < pass.loss + (bold ? 0.1 : 0)) {
        damping_ = std::max(damping_ / 4, 1e-16);
        model_ = std::move(trial);
        pass = result;
        return;
      }
    }
    damping_ = std::min(damping_ * 5.0, 1.0);
  }
}

void StateSpaceFit::Improve(std::span<const double> values, Effort effort, Budget& budget) {
  model_.process_noise = std::min(model_.process_noise, effort.most_noise_ratio * model_.measurement_noise);
  FilterPass pass = Measure(model_, values, budget);
  StateSpace best = model_;
  double least = pass.loss;
  const double memory = effort.bold ? 6.0 : 2;
  double recent_gain = 4 * effort.tolerance;
  converged_ = false;
  for (int i = 0; i < effort.steps && budget.left > -kOverdraft && !converged_ && std::isfinite(pass.loss);
       ++i) {
    TuneNoise(values, effort.most_noise_ratio, pass, budget);
    StepWeights(values, effort.bold, pass, budget);
    recent_gain += (std::clamp(least - pass.loss, 0.0, 30.0 * effort.tolerance) - recent_gain) / memory;
    converged_ = recent_gain < effort.tolerance;
    if (pass.loss < least) {
      least = pass.loss;
      best = model_;
    }
  }
  model_ = std::move(best);
  score_ = least + 1.5 * model_.weights.size() / (pass.count + 1);
}

void StateSpaceFit::Sharpen(std::span<const double> values, Budget& budget) {
  while (model_.substeps > 0 && 2 * model_.substeps <= StateSpace::kMostSubsteps && budget.left > 0) {
    StateSpaceFit finer = *this;
    finer.model_.substeps *= 2;
    const double change = Measure(finer.model_, values, budget).loss - Measure(model_, values, budget).loss;
    if (std::abs(change) < 0.05) return;
    finer.Improve(values, {.steps = 10, .tolerance = 0.02}, budget);
    if (finer.score_ > score_ - 0.01 * model_.substeps) return;
    *this = std::move(finer);
  }
}

double StateSpaceFit::FreeRunLoss(std::span<const double> values, size_t leads, Budget& budget) const {
  constexpr size_t kSettling = 64;
  const size_t spacing = 1 + values.size() / 48;
  std::vector<double> belief(model_.belief_size());
  std::vector<double> run(leads);
  std::vector<double> deviations(leads);
  FreeRunScore score;
  for (size_t origin = 0; origin + leads <= values.size(); ++origin) {
    if (origin >= kSettling && origin % spacing == 0) {
      const size_t made = numerics::RunFree(model_, belief, 10, run, deviations);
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
