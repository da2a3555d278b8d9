// What every model of every catalogue must do.

#include <gtest/gtest.h>

#include <map>

#include "archive/archive.h"
#include "models/catalogue.h"
#include "models/forecast_cache.h"
#include "models/iterated/polynomial_ridge.h"
#include "models/model_kind.h"
#include "series/history.h"
#include "unit/models/model_fixture.h"

namespace takens {

// GoogleTest would otherwise put the bytes, with their addresses, into each test's name.
void PrintTo(const ModelKind& kind, std::ostream* out) { *out << kind.name; }

namespace {

std::vector<ModelKind> AllKinds() {
  std::map<std::string_view, ModelKind> by_name;
  // The MLP comes first, because `auto` offers the same model only to some signals.
  for (const Method method : {Method::kMlp, Method::kRidge, Method::kAuto}) {
    for (const ModelKind& kind : BuiltInCatalogue(method)) {
      // The calendar has no fit, and learns in a stream: see stream/calendar_test.cc.
      if (!kind.traits.needs_calendar) by_name.emplace(kind.name, kind);
    }
  }
  by_name.at("polynomial").fit = &PolynomialRidge::Train;  // Likewise.
  std::vector<ModelKind> kinds;
  kinds.reserve(by_name.size());
  for (const auto& [name, kind] : by_name) kinds.push_back(kind);
  return kinds;
}

class Contract : public testing::TestWithParam<ModelKind> {
 protected:
  static constexpr size_t kLength = 900;

  Fit Learn(const ModelFixture& fixture) const {
    Fit model = fixture.Train(GetParam().fit);
    return model || !GetParam().traits.needs_no_fit ? std::move(model) : GetParam().blank();
  }

  const std::vector<double> truth_ = WithNoise(RosslerSeries(kLength + 16), 0.002);
  ModelFixture fixture_{{truth_.begin(), truth_.begin() + kLength}};
};

TEST_P(Contract, LearnsRepeatsItselfAndSurvivesSaving) {
  const Fit model = Learn(fixture_);
  ASSERT_NE(model, nullptr);
  const std::vector<double> run = fixture_.Run(*model, 16);
  ASSERT_EQ(run.size(), 16);
  double error = 0;
  for (size_t lead = 0; lead < run.size(); ++lead)
    error += std::abs(run[lead] - truth_[kLength + lead]) / run.size();
  EXPECT_LT(error, (GetParam().traits.naive ? 2 : 0.25) * Deviation(truth_));
  const std::vector<double> longer = fixture_.Run(*model, 50);
  EXPECT_EQ(longer.size(), 50);
  EXPECT_NEAR(longer[0], run[0], 0.05 * Deviation(truth_));

  const std::string bytes = Archive::Save(*model);
  EXPECT_EQ(Archive::Save(*Learn(fixture_)), bytes);
  const Fit loaded = GetParam().blank();
  Archive::Load(bytes, *loaded);
  EXPECT_EQ(fixture_.Run(*loaded, 16), run);
  // A cut between two fields leaves a message that lacks the rest, so only the others must be refused.
  for (size_t size = 0; size < bytes.size(); size += 1 + bytes.size() / 20) {
    const Fit cut = GetParam().blank();
    try {
      Archive::Load(bytes.substr(0, size), *cut);
    } catch (const DamagedState&) {
      continue;
    }
    EXPECT_TRUE(Archive::Save(*cut).starts_with(bytes.substr(0, size)));
    for (const double value : fixture_.Run(*cut, 16)) EXPECT_TRUE(std::isfinite(value));
  }
}

TEST_P(Contract, TheCacheChangesNoForecastAsTheHistoryRollsOverAGapAJumpAndANewRegime) {
  const std::vector<double> values = WithNoise(RosslerSeries(1900), 0.002);
  const Fit model = Learn(fixture_);
  ASSERT_NE(model, nullptr);
  History history(kLength - 23);
  ForecastCache cache;
  std::vector<double> memory(model->memory_size());
  size_t answers = 0;
  for (size_t t = 0; t < values.size(); ++t) {
    history.Append(values[t] + (t / 7 == 243 ? 100 : 0), t / 10 == 130 ? Slot::kMissing : Slot::kObserved);
    model->Track(history.values().back(), memory);
    if (t == 1800) cache.Clear();
    if (t < kLength - 100 || Noise(t) > 0.5) continue;
    Table table = history.table();
    table.regime_start = t < 1800 ? 0 : 1750;
    const auto forecast = [&] {
      const size_t leads = Noise(t, 1) > 0 ? 8 : 40;
      std::vector<double> all(3 * leads);
      const auto part = [&](size_t i) { return std::span(all).subspan(i * leads, leads); };
      answers += model->Forecast(table, memory, {part(0), part(1), part(2)});
      return all;
    };
    const std::vector<double> plain = forecast();
    table.cache = &cache;
    ASSERT_EQ(forecast(), plain) << "at step " << t;
  }
  EXPECT_GT(answers, 10'000);
}

TEST_P(Contract, IgnoresOffsetAndUnit) {
  for (double& value : fixture_.values) value = 1e-14 + 1e-20 * value;
  const Fit model = Learn(fixture_);
  ASSERT_NE(model, nullptr);
  EXPECT_NEAR((fixture_.Run(*model, 1).at(0) - 1e-14) / 1e-20, truth_[kLength],
              (GetParam().traits.naive ? 4 : 0.3) * Deviation(truth_));
}

TEST_P(Contract, IsFiniteOrSilentOnAwkwardSeries) {
  std::vector<double> gappy = fixture_.values;
  for (size_t t = 0; t < gappy.size(); ++t) gappy[t] = t % 180 > 150 && t % 180 < 175 ? NAN : gappy[t];
  for (const auto& values : {std::vector{1.0, 2.0, 4.0, 3.0}, std::vector(600, 3.25), gappy}) {
    const ModelFixture fixture(values);
    const Fit model = Learn(fixture);
    for (const double value : model ? fixture.Run(*model, 16) : std::vector<double>()) {
      EXPECT_TRUE(std::isfinite(value)) << values.size() << " values";
    }
  }
}

TEST_P(Contract, StopsSoonWhenTold) {
  int asked = 0;
  fixture_.proceed = [&] { return ++asked < 3; };
  Learn(fixture_);
  EXPECT_LT(asked, 100);
}

TEST(Catalogue, GivesEachModelOneIdOfItsOwn) {
  std::map<uint32_t, ModelKind> by_id;
  for (const Method method : {Method::kMlp, Method::kRidge, Method::kAuto}) {
    for (const ModelKind& kind : BuiltInCatalogue(method)) {
      EXPECT_EQ(by_id.emplace(kind.id, kind).first->second.fit, kind.fit) << kind.name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Models, Contract, testing::ValuesIn(AllKinds()), [](const auto& info) {
  std::string name(info.param.name);
  std::ranges::replace(name, '-', '_');
  return name;
});

}  // namespace
}  // namespace takens
