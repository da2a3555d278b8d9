#include <gtest/gtest.h>

#include "models/iterated/iterated_ridge.h"
#include "models/naive/last_value.h"
#include "unit/forecast/learner.h"

namespace takens {
namespace {

// What each refit of a search that never succeeds was told.
std::vector<bool> told_deterministic;

Fit FailToFind(const FitRequest& request) {
  told_deterministic.push_back(request.deterministic);
  return nullptr;
}

// A linear model earns all the weight on a sine.
template <bool Specialist>
ModelKinds WithAFruitlessSearch(Method /*method*/) {
  static constexpr ModelKind kKinds[] = {
      KindOf<LastValue>(1, 1, "last", {.needs_no_fit = true, .naive = true, .fallback = true}),
      KindOf<IteratedRidge>(2, 1, "ridge", {.costly = true, .specialist = Specialist}),
      KindOf<LastValue>(3, 1, "search", {.costly = true, .specialist = true, .searches = true}, FailToFind)};
  return kKinds;
}

std::vector<bool> SearchesWith(Catalogue catalogue) {
  told_deterministic.clear();
  Learner learner({.horizon = 8, .catalogue = catalogue}, History(4096));
  learner.Learn(Sampled(500, [](size_t t) { return Wave(t); }));
  return told_deterministic;
}

TEST(Participation, ASearchJoinsEveryRefitWhileAnotherSpecialistEarnsWeight) {
  // The first refit is at step 384, and a model that fails there would sit out the second, at 480.
  EXPECT_EQ(SearchesWith(WithAFruitlessSearch<true>), (std::vector{false, true}));
  EXPECT_EQ(SearchesWith(WithAFruitlessSearch<false>), std::vector{false});
}

// The most refits in a row that a model sits out, if it has this weight whenever it is fitted.
int LongestSuspension(const ModelTraits& traits, double weight) {
  Participation participation;
  bool fitted = false;
  int longest = 0;
  for (int refit = 0, out = 0; refit < 50; ++refit) {
    fitted = participation.JoinsRefit(traits, fitted, weight);
    out = fitted ? 0 : out + 1;
    longest = std::max(longest, out);
  }
  return longest;
}

TEST(Participation, ASpecialistThatHoldsOnlyTheLongLeadsStays) {
  EXPECT_EQ(LongestSuspension({.specialist = true}, 0.2), 0);
}

TEST(Participation, AnInterpolatorIsTriedAgainSooner) {
  EXPECT_LT(LongestSuspension({.specialist = true, .interpolates = true}, 0),
            LongestSuspension({.specialist = true}, 0));
}

}  // namespace
}  // namespace takens
