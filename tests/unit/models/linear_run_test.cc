#include "models/iterated/linear_run.h"

#include <gtest/gtest.h>

#include "unit/signals.h"

namespace takens {
namespace {

TEST(LinearRun, EqualsThePlainRecurrenceAtEveryStep) {
  for (const size_t delay : {1, 3, 20}) {
    for (const size_t order : {1, 5, 40, 150}) {
      const std::vector<double> weights = Sampled(order, [&](size_t k) { return Noise(k) / order; });
      const LinearRun linear{.weights = weights, .delay = delay, .mean = 7, .intercept = 0.5};
      for (size_t size = linear.window(); size < linear.window() + 40; ++size) {
        std::vector<double> run = Sampled(size + 37, [](size_t t) { return Noise(t, 1); });
        linear.Write({std::span(run).first(size), {}, size, size}, std::span(run).subspan(size));
        for (size_t t = size; t < run.size(); ++t) {
          double expected = 7.5;
          for (size_t k = 0; k < order; ++k)
            expected += weights[k] * (run[t - linear.window() + k * delay] - 7);
          ASSERT_NEAR(run[t], expected, 1e-12 * (1 + std::abs(expected))) << order << " " << delay;
        }
      }
    }
  }
}

}  // namespace
}  // namespace takens
