#include "forecast/convex_weights.h"

#include <utility>

#include "forecast/ensemble_forecast.h"

namespace takens {

// The minimum of w' C w - 2 sum(w) over w >= 0 is the same up to a factor, and has no constraint on the sum.
// Coordinate descent suits it however much the errors differ in size.
void ImproveWeights(std::span<const double> covariance, std::span<const double> inflations, ModelSet allowed,
                    int sweeps, std::span<double> weights) {
  constexpr double kLeastVariance = 1e-40;  // Derived: with a unit trace, errors this small are rounding.
  const size_t models = weights.size();
  PerModel inverse;
  for (size_t m = 0; m < models; ++m) {
    if (!allowed[m]) weights[m] = 0;
    inverse[m] = 1 / (inflations[m] * covariance[m * models + m] + kLeastVariance);
  }

  // C w, without its diagonal. Most weights are 0 and stay so, which costs nothing here.
  PerModel others = {};
  const auto shift = [&](size_t m, double change) {
    if (change == 0) return;
    const double own = others[m];
    for (size_t n = 0; n < models; ++n) others[n] += change * covariance[m * models + n];
    others[m] = own;
  };
  for (size_t m = 0; m < models; ++m) shift(m, weights[m]);

  // The descent starts from the best multiple of the weights given.
  double sum = 0;
  double cost = 0;
  for (size_t m = 0; m < models; ++m) {
    sum += weights[m];
    cost += weights[m] * (others[m] + weights[m] / inverse[m]);
  }
  const double scale = cost > 0 ? sum / cost : 0;
  for (size_t m = 0; m < models; ++m) {
    weights[m] *= scale;
    others[m] *= scale;
  }

  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (size_t m = models; m-- > 0;) {
      if (!allowed[m]) continue;
      const double weight = std::max(0.0, (1 - others[m]) * inverse[m]);
      shift(m, weight - std::exchange(weights[m], weight));
    }
  }
}

}  // namespace takens
