#include <gmock/gmock.h>

#include "models/naive/last_value.h"
#include "unit/forecast/learner.h"

// An ensemble of models made for the purpose, whose right use is plain.

namespace takens {
namespace {

// Forecasts `rule(table, slot)`, for as long as that is a number.
template <double (*rule)(const Table&, uint64_t)>
struct Rule final : Model {
  static Fit Train(const FitRequest& /*request*/) { return std::make_unique<Rule>(); }

  size_t Forecast(const Table& table, std::span<const double> /*memory*/, ForecastSpan out) const override {
    std::ranges::fill(out.spreads, 0.1);
    size_t lead = 0;
    while (lead < out.size() && !std::isnan(out.values[lead] = rule(table, table.end + lead))) ++lead;
    return lead;
  }

  void Transfer(Archive& /*archive*/) override {}
};

template <double (*rule)(const Table&, uint64_t)>
ModelKinds Beside(Method /*method*/) {
  static constexpr ModelKind kKinds[] = {
      KindOf<Rule<rule>>(20, 1, "rule", {}),
      KindOf<LastValue>(1, 1, "last", {.needs_no_fit = true, .naive = true, .fallback = true})};
  return kKinds;
}

double FromTime(const Table& table, uint64_t slot) { return Noise(table.time_base->TimeOf(slot)); }
double FromInput(const Table& table, uint64_t slot) { return table.Input(0, slot); }
double FromEarlierInput(const Table& table, uint64_t slot) { return table.Input(0, slot - 2); }
double RunsAway(const Table& table, uint64_t slot) { return slot < table.end + 6 ? Noise(slot) : 1e9; }

constexpr uint64_t kFirstSlot = 5000;
constexpr uint64_t kEndSlot = kFirstSlot + 700;

// The target is noise, so only the rule can foresee it. The history rolls, and its input column runs far
// ahead.
Prediction After(Catalogue catalogue, bool in_bulk, bool known_ahead = true, int64_t input_lead = 0) {
  History history(500, kFirstSlot);
  history.time_base = {.slot = 3, .time_ns = 3};
  history.inputs = {
      {kFirstSlot, Sampled(800, [&](size_t t) { return Noise(kFirstSlot + t + input_lead); }), known_ahead}};
  Learner learner({.horizon = 8, .catalogue = catalogue}, history);
  for (uint64_t slot = kFirstSlot; slot < kEndSlot; ++slot) {
    learner.Append(Noise(slot));
    if (!in_bulk || slot + 1 == kEndSlot) RunDueJobs(learner.forecaster);
  }
  return learner.Predict();
}

size_t ExactLeads(const Prediction& prediction) {
  size_t lead = 0;
  while (lead < prediction.values.size() && std::abs(prediction.values[lead] - Noise(kEndSlot + lead)) < 1e-9)
    ++lead;
  return lead;
}

// Scores are earned live, or else in a hindcast.
class EachArrival : public testing::TestWithParam<bool> {};

TEST_P(EachArrival, AModelReadsTheTimes) {
  const Prediction prediction = After(Beside<FromTime>, GetParam());
  EXPECT_EQ(ExactLeads(prediction), 8);
  EXPECT_EQ(prediction.model, "rule");
  EXPECT_EQ(prediction.skilful_steps, 8);
}

TEST_P(EachArrival, AModelReadsAnInputsFutureOnlyIfItIsKnownAhead) {
  EXPECT_EQ(ExactLeads(After(Beside<FromInput>, GetParam())), 8);
  const Prediction related = After(Beside<FromInput>, GetParam(), /*known_ahead=*/false);
  EXPECT_EQ(ExactLeads(related), 0);
  EXPECT_EQ(related.skilful_steps, 0);
  EXPECT_EQ(ExactLeads(After(Beside<FromEarlierInput>, GetParam(), /*known_ahead=*/false, /*input_lead=*/2)),
            2);
}

TEST_P(EachArrival, TheFallbackTakesOverWellBeforeARunTurnsImplausible) {
  const Prediction prediction = After(Beside<RunsAway>, GetParam());
  EXPECT_EQ(ExactLeads(prediction), 3);
  EXPECT_EQ(prediction.values.back(), Noise(kEndSlot - 1));
}

INSTANTIATE_TEST_SUITE_P(Ensemble, EachArrival, testing::Bool());

}  // namespace
}  // namespace takens
