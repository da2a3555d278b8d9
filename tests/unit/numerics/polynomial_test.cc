#include "numerics/polynomial.h"

#include <gmock/gmock.h>

namespace takens::numerics {
namespace {

TEST(Polynomial, WritesEachMonomialOfTheDelayedValuesOnce) {
  // Products of primes tell the monomials apart.
  const Polynomial polynomial{.dimension = 3, .degree = 3, .delay = 2};
  const std::vector<double> window = {5, 0, 3, 0, 2};
  ASSERT_EQ(polynomial.window(), window.size());
  std::vector<double> monomials(polynomial.terms());
  polynomial.Expand(window.data() + window.size(), monomials.data());
  EXPECT_THAT(monomials,
              testing::ElementsAre(2, 3, 5, 4, 6, 9, 10, 15, 25, 8, 12, 18, 27, 20, 30, 45, 50, 75, 125));
}

TEST(Polynomial, FeedsItsValuesBackUntilTheyPassTheBound) {
  // x' = x y + 1, where y is the value before x.
  const std::vector<double> weights = {0, 0, 0, 1, 0, 1};
  std::vector<double> run(8);
  run.resize(Polynomial{.dimension = 2, .degree = 2}.RunFree(std::vector{1.0, 2.0}, weights, 200, run));
  EXPECT_THAT(run, testing::ElementsAre(3, 7, 22, 155));
}

}  // namespace
}  // namespace takens::numerics
