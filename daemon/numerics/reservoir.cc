#include "numerics/reservoir.h"

#include <algorithm>
#include <cmath>

#include "numerics/random.h"
#include "numerics/vectors.h"

namespace takens::numerics {

Reservoir::Reservoir(const ReservoirShape& shape) : leak_(shape.leak) {
  Random random(shape.seed);
  const size_t units = shape.units;
  offsets_ = {1, units / 7 + 2, units * 3 / 5};
  for (size_t row = 0; row < kLinks + 2; ++row) {
    const double size = row < kLinks    ? shape.radius / std::sqrt(kLinks)
                        : row == kLinks ? shape.input
                                        : shape.bias;
    for (size_t i = 0; i < units; ++i) weights_.push_back(size * random.Bell());
  }
}

void Reservoir::Step(double input, std::span<double> state) const {
  thread_local std::vector<double> twice;
  const size_t units = state.size();
  twice.resize(2 * units);
  std::ranges::copy(state, twice.begin());
  std::ranges::copy(state, twice.begin() + units);
  const double* first = &twice[offsets_[0]];
  const double* second = &twice[offsets_[1]];
  const double* third = &twice[offsets_[2]];
  const double* w = weights_.data();
  double* x = state.data();
  const double leak = leak_;
#pragma omp simd
  for (size_t i = 0; i < units; ++i) {
    const double drive = w[i] * first[i] + w[units + i] * second[i] + w[2 * units + i] * third[i] +
                         w[3 * units + i] * input + w[4 * units + i];
    x[i] += leak * (drive / std::sqrt(1 + drive * drive) - x[i]);
  }
}

size_t Reservoir::RunFree(std::span<const double> state, std::span<const double> readout, double bound,
                          std::span<double> values) const {
  thread_local std::vector<double> running;
  running.assign(state.begin(), state.end());
  for (size_t lead = 0; lead < values.size(); ++lead) {
    values[lead] = Dot(running, readout.data()) + readout.back();
    if (!(std::abs(values[lead]) <= bound)) return lead;
    if (lead + 1 < values.size()) Step(values[lead], running);
  }
  return values.size();
}

}  // namespace takens::numerics
