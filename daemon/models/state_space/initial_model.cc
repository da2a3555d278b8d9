#include "models/state_space/initial_model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "numerics/multi_ridge.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

// All tuned. Times are in radians of the signal.
constexpr double kLeastGuessLag = 0.2, kMostGuessLag = 0.6;  // For each coordinate so far.
constexpr double kLeastLogLeakTime = -1, kMostLogLeakTime = 2;
constexpr size_t kLinearDriveOneIn = 3;
constexpr double kMixExponent = 3;        // Heavy tails let a few terms dominate an integral's drive.
constexpr double kLinearDriveGain = 0.3;  // Beside quadratic terms.
constexpr size_t kMostTransient = 40, kStepsPerTransient = 8;      // The regression skips the first steps.
constexpr double kLinearPenalty = 1e-6, kNonlinearPenalty = 1e-4;  // For each row.
constexpr double kStartingNoise = 1e-3;
constexpr double kKnotRange = 1.6, kKnotSlope = 3;  // In standard deviations, and per standard deviation.
// The random search for the axes to keep: global draws, then local ones with an adaptive step.
constexpr size_t kSampledSteps = 128;
constexpr double kDirectionPenalty = 1e-6;
constexpr double kLeastSteps = 1e-30;                  // Derived: it only keeps a divisor from being 0.
constexpr int kDirectionDraws = 40, kGlobalDraws = 8;  // For each degree of freedom.
constexpr double kFirstDirectionStep = 0.5, kDirectionStepGrowth = 1.2, kDirectionStepShrink = 0.92;

// In many systems the one nonlinear element is a function of the measured coordinate (Lur'e systems). So half
// the time the units see only that, and bend at points spread over its range.
void RandomiseUnits(numerics::StateSpace& model, int first, numerics::Random& random) {
  double* inputs = model.weights.data() + model.order * model.features();
  const bool measured_only = random.Below(2) == 0;
  for (int unit = first; unit < model.units; ++unit) {
    if (measured_only) {
      const double knot = kKnotRange * (2 * (unit - first + random.Uniform()) / (model.units - first) - 1);
      inputs[unit] = -kKnotSlope * knot;
      inputs[model.units + unit] = kKnotSlope;
      continue;
    }
    inputs[unit] = random.Bell();
    for (int j = 1; j <= model.order; ++j)
      inputs[j * model.units + unit] = random.Bell() / std::sqrt(model.order);
  }
}

// The field's features along the step from `z` to the state after it, and then that step. Zeros in a gap.
void WriteStep(const numerics::StateSpace& model, const double* z, std::span<double> row) {
  const int order = model.order;
  double* out = row.data();
  *out++ = 1;
  // A flow's step follows the field at its midpoint.
  const double* point = out;
  for (int j = 0; j < order; ++j) *out++ = model.substeps == 0 ? z[j] : (z[j] + z[order + j]) / 2;
  for (int j = 0; j < order; ++j) {
    for (int k = 0; k <= j; ++k) *out++ = point[j] * point[k];
  }
  for (int unit = 0; unit < model.units; ++unit) {
    const double* inputs = &model.weights[order * model.features() + unit];
    double input = inputs[0];
    for (int j = 0; j < order; ++j) input += inputs[(j + 1) * model.units] * point[j];
    *out++ = input / std::sqrt(1 + input * input);
  }
  double sum = 0;
  for (int j = 0; j < order; ++j) sum += * out++ = z[order + j] - z[j];
  if (!std::isfinite(sum)) std::ranges::fill(row, 0);
}

// Gram-Schmidt, on rows of `width` numbers.
void Orthonormalise(std::span<double> rows, size_t width) {
  for (size_t first = 0; first < rows.size(); first += width) {
    const std::span<double> row = rows.subspan(first, width);
    for (size_t earlier = 0; earlier < first; earlier += width) {
      const double along = numerics::Dot(row, &rows[earlier]);
      for (size_t j = 0; j < width; ++j) row[j] -= along * rows[earlier + j];
    }
    const double norm = std::sqrt(numerics::Dot(row, row.data()));
    for (double& part : row) part /= norm;
  }
}

// The measured coordinate, and the hidden ones along each of the axes.
Trajectory Projected(const Trajectory& trajectory, std::span<const double> axes) {
  const size_t hidden = trajectory.order - 1;
  Trajectory reduced{1 + static_cast<int>(axes.size() / hidden), {}};
  reduced.states.reserve(trajectory.size() * reduced.order);
  for (size_t t = 0; t < trajectory.size(); ++t) {
    const double* z = &trajectory.states[t * trajectory.order];
    reduced.states.push_back(z[0]);
    for (size_t first = 0; first < axes.size(); first += hidden)
      reduced.states.push_back(std::inner_product(z + 1, z + 1 + hidden, &axes[first], 0.0));
  }
  return reduced;
}

}  // namespace

std::vector<double> GuessCoordinate(const Trajectory& trajectory, double time, bool delayed,
                                    numerics::Random& random) {
  const int order = trajectory.order;
  const auto size = static_cast<ptrdiff_t>(trajectory.size());
  std::vector<double> guess(size, NAN);
  if (delayed) {
    // The first is the slope; the others reach further, to one side or the other.
    const auto lag = std::max<ptrdiff_t>(
        order / 2, std::lround(time * random.Uniform(kLeastGuessLag, kMostGuessLag) * order));
    const ptrdiff_t shift = random.Below(2) == 0 ? std::max<ptrdiff_t>(lag, 1) : -std::max<ptrdiff_t>(lag, 1);
    for (ptrdiff_t t = std::abs(shift); t + std::abs(shift) < size; ++t) {
      guess[t] = trajectory.states[(t + shift) * order] -
                 (order == 1 && time > 1 ? trajectory.states[(t - shift) * order] : 0);
    }
    return guess;
  }

  std::vector<double> mix((order + 1) * (order + 1));
  const bool linear = random.Below(kLinearDriveOneIn) == 0;
  for (double& weight : mix) weight = std::pow(random.Bell(), kMixExponent);
  const double keep = std::exp(-1 / (time * std::exp(random.Uniform(kLeastLogLeakTime, kMostLogLeakTime))));
  double sum = 0;
  double before = 0;
  for (ptrdiff_t t = 0; t < size; ++t) {
    const double* z = &trajectory.states[t * order];
    double drive = 0;
    for (int j = 0; j < order; ++j) {
      drive += mix[j] * z[j] * (linear ? 1 : kLinearDriveGain);
      for (int k = 0; k <= j && !linear; ++k) drive += mix[(j + 1) * (order + 1) + k] * z[j] * z[k];
    }
    if (std::isnan(drive)) continue;
    guess[t] = sum = keep * (sum + before) + drive;
    before = drive;
  }
  return guess;
}

numerics::StateSpace RegressField(const Trajectory& trajectory, int units, int substeps,
                                  numerics::Random& random) {
  const int order = trajectory.order;
  numerics::StateSpace model{.order = order, .units = units, .substeps = substeps};
  model.weights.resize(model.weight_count());
  RandomiseUnits(model, 0, random);
  const int features = model.features();

  numerics::MultiRidge ridge(features, 0, order);
  const size_t skipped = std::min<size_t>(trajectory.size() / kStepsPerTransient, kMostTransient);
  const size_t count = trajectory.size() - skipped - 1;
  ridge.Add(count, [&](size_t i, std::span<double> row) {
    WriteStep(model, &trajectory.states[(skipped + i) * order], row);
  });
  std::vector<double> penalties(features, kNonlinearPenalty * count);
  std::fill_n(penalties.begin(), order + 1, kLinearPenalty * count);
  const std::vector<double> solution = ridge.Solve(penalties, features);
  for (size_t i = 0; i < solution.size(); ++i) model.weights[i % order * features + i / order] = solution[i];
  model.measurement_noise = kStartingNoise;
  model.process_noise = kStartingNoise;
  return model;
}

Trajectory Reduced(const Trajectory& trajectory, int kept, int substeps, numerics::Random& random) {
  const int order = trajectory.order;
  Trajectory pairs{order, {}};
  for (size_t i = 0; i < kSampledSteps; ++i) {
    const auto step = trajectory.states.begin() + i * (trajectory.size() - 1) / kSampledSteps * order;
    pairs.states.insert(pairs.states.end(), step, step + 2 * order);
  }

  const numerics::StateSpace shape{.order = kept, .substeps = substeps};
  const int features = shape.features();
  const size_t width = features + shape.order;
  std::vector<double> rows(kSampledSteps * width);
  const auto misfit = [&](std::span<const double> axes) {
    const Trajectory reduced = Projected(pairs, axes);
    numerics::MultiRidge ridge(features, 0, shape.order);
    ridge.Add(kSampledSteps, [&](size_t i, std::span<double> row) {
      WriteStep(shape, &reduced.states[2 * i * shape.order], row);
      std::ranges::copy(row, &rows[i * width]);
    });
    const std::vector<double> solution = ridge.Solve(std::vector(features, kDirectionPenalty), features);
    if (solution.empty()) return std::numeric_limits<double>::infinity();
    double squares = 0;
    double total = kLeastSteps;
    std::vector<double> fitted(kept);
    for (size_t i = 0; i < kSampledSteps; ++i) {
      numerics::Project(std::span(rows).subspan(i * width, features), solution.data(), fitted);
      const double* step = &rows[i * width + features];
      for (int j = 0; j < kept; ++j) {
        squares += std::pow(fitted[j] - step[j], 2);
        total += step[j] * step[j];
      }
    }
    return squares / total;  // Or the slowest coordinates would always win.
  };

  std::vector<double> best((kept - 1) * (order - 1), 1);
  double least = INFINITY;
  double reach = kFirstDirectionStep;
  const int freedom = (kept - 1) * (order - kept);
  for (int i = 0; i < kDirectionDraws * freedom; ++i) {
    const bool global = i < kGlobalDraws * freedom;
    std::vector<double> axes = best;
    for (double& part : axes) part = global ? random.Bell() : part + reach * random.Bell();
    Orthonormalise(axes, order - 1);
    const double error = misfit(axes);
    if (!global) reach *= error < least ? kDirectionStepGrowth : kDirectionStepShrink;
    if (error < least) std::tie(least, best) = std::pair(error, axes);
  }
  return Projected(trajectory, best);
}

Trajectory FilterTrajectory(const numerics::StateSpace& model, std::span<const double> values) {
  Trajectory trajectory{model.order, std::vector<double>(values.size() * model.order)};
  std::vector<double> losses(values.size());
  numerics::FilterPass pass{.losses = losses, .states = trajectory.states};
  numerics::RunFilter(model, values, pass);
  for (size_t t = 0; t < values.size(); ++t) {
    if (std::isnan(losses[t])) std::fill_n(&trajectory.states[t * model.order], model.order, NAN);
  }
  return trajectory;
}

numerics::StateSpace WithUnits(const numerics::StateSpace& model, int units, numerics::Random& random) {
  numerics::StateSpace wider = model;
  wider.units = units;
  wider.weights.assign(wider.weight_count(), 0);
  for (int i = 0; i < model.order; ++i) {
    std::copy_n(&model.weights[i * model.features()], model.features(), &wider.weights[i * wider.features()]);
  }
  for (int j = 0; j <= model.order; ++j) {
    std::copy_n(model.weights.data() + model.order * model.features() + j * model.units, model.units,
                wider.weights.data() + model.order * wider.features() + j * units);
  }
  RandomiseUnits(wider, model.units, random);
  return wider;
}

}  // namespace takens
