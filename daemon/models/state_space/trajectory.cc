#include "models/state_space/trajectory.h"

#include <cassert>
#include <cmath>

namespace takens {

// Derived: each is far below any quantity that it guards against 0.
constexpr double kLeastTerms = 1e-9, kLeastMoment = 1e-30, kLeastDeviation = 1e-12;

void Trajectory::AddCoordinate(std::span<const double> values) {
  assert(values.size() == size());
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
    double count = kLeastTerms;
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
                           (moment([&](const double* z) { return earlier(z) * earlier(z); }) + kLeastMoment);
      for (size_t t = 0; t < size(); ++t) states[t * order + j] -= slope * earlier(&states[t * order]);
    }
    const double scale = std::sqrt(moment([&](const double* z) { return z[j] * z[j]; })) + kLeastDeviation;
    for (size_t t = 0; t < size(); ++t) states[t * order + j] /= scale;
  }
}

}  // namespace takens
