#include "models/state_space_start.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

#include "numerics/multi_ridge.h"
#include "numerics/vectors.h"

namespace takens {
namespace {

void RandomiseUnits(numerics::StateSpace& model, int first, numerics::Random& random) {
  double* inputs = model.weights.data() + model.order * model.features();
  for (int unit = first; unit < model.units; ++unit) {
    inputs[unit] = 1.0 * random.Bell();
    for (int j = 1; j <= model.order; ++j)
      inputs[j * model.units + unit] = 1.0 * random.Bell() / std::sqrt(model.order);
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

// Reflects a unit direction among the hidden coordinates onto the last of them, and leaves that one out.
Trajectory Drop(const Trajectory& trajectory, std::span<const double> direction) {
  const int hidden = trajectory.order - 1;
  std::vector<double> mirror(direction.begin(), direction.end());
  mirror.back() += std::copysign(1.0, mirror.back());
  const double gain = 1 / std::abs(mirror.back());
  Trajectory reduced{hidden, {}};
  reduced.states.reserve(trajectory.size() * hidden);
  for (size_t t = 0; t < trajectory.size(); ++t) {
    const double* z = &trajectory.states[t * trajectory.order];
    const double along = gain * numerics::Dot(mirror, z + 1);
    reduced.states.push_back(z[0]);
    for (int j = 0; j + 1 < hidden; ++j) reduced.states.push_back(z[j + 1] - along * mirror[j]);
  }
  return reduced;
}

}  // namespace

void Trajectory::AddCoordinate(std::span<const double> values) {
  std::vector<double> wider;
  wider.reserve(states.size() + values.size());
  for (size_t t = 0; t < values.size(); ++t) {
    wider.insert(wider.end(), states.begin() + t * order, states.begin() + (t + 1) * order);
    wider.push_back(values[t]);
  }
  states = std::move(wider);
  ++order;
}

void Trajectory::Whiten() {
  const auto moment = [&](auto product) {
    double sum = 0;
    double count = 1e-9;
    for (size_t t = 0; t < size(); ++t) {
      if (const double term = product(&states[t * order]); !std::isnan(term)) {
        sum += term;
        ++count;
      }
    }
    return sum / count;
  };
  for (int j = 1; j < order; ++j) {
    for (int k = -1; k < j; ++k) {
      const auto earlier = [&](const double* z) { return k < 0 ? 1 : z[k]; };
      const double slope = moment([&](const double* z) { return z[j] * earlier(z); }) /
                           (moment([&](const double* z) { return earlier(z) * earlier(z); }) + 1e-30);
      for (size_t t = 0; t < size(); ++t) states[t * order + j] -= slope * earlier(&states[t * order]);
    }
    const double scale = std::sqrt(moment([&](const double* z) { return z[j] * z[j]; })) + 1e-12;
    for (size_t t = 0; t < size(); ++t) states[t * order + j] /= scale;
  }
}

std::vector<double> GuessCoordinate(const Trajectory& trajectory, double time, bool delayed,
                                    numerics::Random& random) {
  const int order = trajectory.order;
  const auto size = static_cast<ptrdiff_t>(trajectory.size());
  std::vector<double> guess(size, NAN);
  if (delayed) {
    // The first is the slope; the others reach further, to one side or the other.
    const auto lag = std::max<ptrdiff_t>(order / 2, std::lround(time * random.Uniform(0.2, 0.6) * order));
    const ptrdiff_t shift = random.Below(2) == 0 ? std::max<ptrdiff_t>(lag, 1) : -std::max<ptrdiff_t>(lag, 1);
    for (ptrdiff_t t = std::abs(shift); t + std::abs(shift) < size; ++t) {
      guess[t] = trajectory.states[(t + shift) * order] -
                 (order == 1 && time > 1 ? trajectory.states[(t - shift) * order] : 0);
    }
    return guess;
  }

  std::vector<double> mix((order + 1) * (order + 1));
  const bool linear = random.Below(3) == 0;
  for (double& weight : mix) weight = std::pow(random.Bell(), 3);
  const double keep = std::exp(-1 / (time * std::exp(random.Uniform(-1, 2))));
  double sum = 0;
  double before = 0;
  for (ptrdiff_t t = 0; t < size; ++t) {
    const double* z = &trajectory.states[t * order];
    double drive = 0;
    for (int j = 0; j < order; ++j) {
      drive += mix[j] * z[j] * (linear ? 1 : 0.3);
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
  const size_t skipped = std::min<size_t>(trajectory.size() / 8, 40);
  const size_t count = trajectory.size() - skipped - 1;
  ridge.Add(count, [&](size_t i, std::span<double> row) {
    WriteStep(model, &trajectory.states[(skipped + i) * order], row);
  });
  std::vector<double> penalties(features, 1e-4 * count);
  std::fill_n(penalties.begin(), order + 1, 1e-6 * count);
  const std::vector<double> solution = ridge.Solve(penalties, features);
  for (size_t i = 0; i < solution.size(); ++i) model.weights[i % order * features + i / order] = solution[i];
  model.measurement_noise = 1e-3;
  model.process_noise = 1e-3;
  return model;
}

Trajectory WithoutSpareCoordinate(const Trajectory& trajectory, int substeps, numerics::Random& random) {
  const int order = trajectory.order;
  constexpr size_t kSteps = 128;
  Trajectory pairs{order, {}};
  for (size_t i = 0; i < kSteps; ++i) {
    const auto step = trajectory.states.begin() + i * (trajectory.size() - 1) / kSteps * order;
    pairs.states.insert(pairs.states.end(), step, step + 2 * order);
  }

  const numerics::StateSpace shape{.order = order - 1, .substeps = substeps};
  const int features = shape.features();
  const size_t width = features + shape.order;
  std::vector<double> rows(kSteps * width);
  const auto misfit = [&](std::span<const double> direction) {
    const Trajectory reduced = Drop(pairs, direction);
    numerics::MultiRidge ridge(features, 0, shape.order);
    ridge.Add(kSteps, [&](size_t i, std::span<double> row) {
      WriteStep(shape, &reduced.states[2 * i * shape.order], row);
      std::ranges::copy(row, &rows[i * width]);
    });
    const std::vector<double> solution = ridge.Solve(std::vector(features, 1e-6), features);
    if (solution.empty()) return std::numeric_limits<double>::infinity();
    double squares = 0;
    std::vector<double> fitted(shape.order);
    for (size_t i = 0; i < kSteps; ++i) {
      numerics::Project(std::span(rows).subspan(i * width, features), solution.data(), fitted);
      for (int j = 0; j < shape.order; ++j)
        squares += std::pow(fitted[j] - rows[i * width + features + j], 2);
    }
    return squares;
  };

  std::vector<double> best(order - 1, 1);
  double least = INFINITY;
  double reach = 0.5;
  for (int i = 0; i < 120; ++i) {
    std::vector<double> direction = best;
    double norm = 0;
    for (double& part : direction) {
      part = i < 30 ? random.Bell() : part + reach * random.Bell();
      norm += part * part;
    }
    for (double& part : direction) part /= std::sqrt(norm);
    const double error = misfit(direction);
    if (i >= 30) reach *= error < least ? 1.2 : 0.92;
    if (error < least) std::tie(least, best) = std::pair(error, direction);
  }
  return Drop(trajectory, best);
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
