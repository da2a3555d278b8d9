#include <gmock/gmock.h>
#include <google/protobuf/unknown_field_set.h>

#include "models/model_kind.h"
#include "models/naive/running_median.h"
#include "unit/stream/rig.h"

// State saved by one build loads into another that has other settings, counters and models.

namespace takens {
namespace {

using google::protobuf::UnknownFieldSet;

// Edits the message that lies at the end of a path of field numbers.
std::string Edited(const std::string& bytes, std::vector<int> path,
                   const std::function<void(UnknownFieldSet&)>& edit) {
  UnknownFieldSet fields;
  EXPECT_TRUE(fields.ParseFromString(bytes));
  if (path.empty()) edit(fields);
  for (int i = 0; !path.empty() && i < fields.field_count(); ++i) {
    if (fields.field(i).number() != path[0]) continue;
    std::string& inner = *fields.mutable_field(i)->mutable_length_delimited();
    inner = Edited(inner, {path.begin() + 1, path.end()}, edit);
  }
  std::string edited;
  fields.SerializeToString(&edited);
  return edited;
}

std::vector<std::string_view> fitted;  // The models that have been fitted, in order.

// The prior would take much of the weight from the fitted models, which these tests are about.
ModelKinds WithoutPrior(Method method) {
  static const std::vector<ModelKind> kinds = [&] {
    std::vector<ModelKind> all(BuiltInCatalogue(method).begin(), BuiltInCatalogue(method).end());
    std::erase_if(all, [](const ModelKind& kind) { return kind.traits.prior; });
    return all;
  }();
  return kinds;
}

// Those models, less one, and with the revision of another raised. Each notes its fits.
template <uint32_t removed, uint32_t revised, bool with_dummy>
ModelKinds Changed(Method method) {
  static const std::vector<ModelKind> kinds = [&]<size_t... m>(std::index_sequence<m...>) {
    std::vector<ModelKind> all(WithoutPrior(method).begin(), WithoutPrior(method).end());
    all.resize(kMostModels);
    ((all[m].fit =
          [](const FitRequest& request) {
            const ModelKind& kind = WithoutPrior(Method::kAuto)[m];
            fitted.push_back(kind.name);
            return kind.fit(request);
          }),
     ...);
    std::erase_if(all, [](const ModelKind& kind) { return kind.id == 0; });
    std::erase_if(all, [](const ModelKind& kind) { return kind.id == removed; });
    for (ModelKind& kind : all) kind.revision += kind.id == revised ? 1 : 0;
    const auto train = [](const FitRequest& /*request*/) -> Fit {
      fitted.emplace_back("dummy");
      return std::make_unique<RunningMedian>();
    };
    if (with_dummy) all.insert(all.begin(), KindOf<RunningMedian>(1000, 1, "dummy", {}, train));
    return all;
  }(std::make_index_sequence<kMostModels>());
  return kinds;
}

constexpr uint32_t kDirectRidge = 5;
constexpr uint32_t kNeighbours = 6;

class Evolution : public testing::Test {
 protected:
  static constexpr int64_t kSteps = 800;

  Evolution() {
    saved.stream = Stream(saved.stream.settings(), Training::kLockstep, WithoutPrior);
    saved.RunTimed(NoisyWave, 0, kSteps);
    fitted.clear();
  }

  void Load(const std::string& series, Catalogue catalogue) {
    loaded.stream = LoadSeries(series, Training::kByJobs, catalogue);
    loaded.stream.LoadModels(saved.stream.SaveModels());
  }

  static double WeightOf(const Rig& rig, std::string_view model) {
    const Accuracy accuracy = rig.stream.status().accuracy;
    const auto share = std::ranges::find(accuracy.models, model, &Accuracy::Share::model);
    return share == accuracy.models.end() ? 0 : share->weight;
  }

  // The bytes that a stream saves of one model.
  static std::string SavedMember(const Rig& rig, int id) {
    std::string bytes;
    Edited(rig.stream.SaveModels(), {3, 1, id},
           [&](UnknownFieldSet& member) { member.SerializeToString(&bytes); });
    return bytes;
  }

  Rig saved{{.horizon = {8}, .alarm_above = 0.5, .alarm_probability = 0.3}};
  Rig loaded;
};

TEST_F(Evolution, ASettingACounterAndAModelComeAndGoAndAllElseLoads) {
  // As if the build that saved it had one more setting and counter, and had no alarm_probability yet.
  std::string series = Edited(Archive::Save(saved.stream), {1}, [](UnknownFieldSet& settings) {
    settings.AddLengthDelimited(90, "Europe/Oslo");
    settings.DeleteByNumber(16);
  });
  series = Edited(series, {3, 8}, [](UnknownFieldSet& counters) { counters.AddVarint(90, 12); });
  ASSERT_GT(WeightOf(saved, "direct-ridge"), 0.3);
  Load(series, Changed<kDirectRidge, 0, true>);

  StreamSettings expected = saved.stream.settings();
  expected.alarm_probability = StreamSettings().alarm_probability;
  EXPECT_EQ(loaded.stream.settings(), expected);
  EXPECT_EQ(loaded.counters(), saved.counters());
  EXPECT_TRUE(std::ranges::equal(loaded.stream.history().values(), saved.stream.history().values()));
  const Forecast forecast = loaded.Predict();
  EXPECT_EQ(forecast.state, StreamState::kReady);
  EXPECT_EQ(forecast.sequence, saved.stream.sequence());
  EXPECT_EQ(forecast.start_time_ns, saved.Predict().start_time_ns);
  EXPECT_EQ(forecast.alarms, saved.Predict().alarms);
  EXPECT_EQ(loaded.stream.status().accuracy.error, saved.stream.status().accuracy.error);
  for (const ModelKind& kind : WithoutPrior(Method::kAuto)) {
    ASSERT_NE(SavedMember(saved, kind.id), "");
    EXPECT_EQ(SavedMember(loaded, kind.id), kind.id == kDirectRidge ? "" : SavedMember(saved, kind.id))
        << kind.name;
  }
  EXPECT_LT(loaded.Error(NoisyWave, kSteps), 0.04);

  loaded.RunJobs();
  EXPECT_THAT(fitted, testing::ElementsAre("dummy"));
  EXPECT_LT(loaded.Error(NoisyWave, kSteps), 0.04);
  loaded.RunTimed(NoisyWave, kSteps, kSteps + 100);
  EXPECT_LT(loaded.Error(NoisyWave, kSteps + 100), 0.04);
}

TEST_F(Evolution, ANewRevisionCostsOnlyThatModelARefitEvenAfterAnotherRestart) {
  const Catalogue catalogue = Changed<0, kDirectRidge, false>;
  Load(Archive::Save(saved.stream), catalogue);
  EXPECT_EQ(loaded.Predict().state, StreamState::kReady);
  EXPECT_NE(loaded.Predict().prediction.model, "direct-ridge");
  EXPECT_LT(loaded.Error(NoisyWave, kSteps), 0.04);

  const std::string models = loaded.stream.SaveModels();
  loaded.stream = LoadSeries(Archive::Save(loaded.stream), Training::kByJobs, catalogue);
  loaded.stream.LoadModels(models);
  loaded.RunJobs();
  loaded.RunJobs();
  EXPECT_THAT(fitted, testing::ElementsAre("direct-ridge"));
  EXPECT_GT(WeightOf(loaded, "direct-ridge"), 0.3);
  EXPECT_EQ(SavedMember(loaded, kNeighbours), SavedMember(saved, kNeighbours));
}

TEST_F(Evolution, AFitThatCannotBeReadCostsOnlyThatModelARefit) {
  loaded.stream = LoadSeries(Archive::Save(saved.stream), Training::kByJobs, Changed<0, 0, false>);
  loaded.stream.LoadModels(Edited(saved.stream.SaveModels(), {3, 1, kDirectRidge, 2},
                                  [](UnknownFieldSet& fit) { fit.DeleteByNumber(5); }));
  EXPECT_EQ(SavedMember(loaded, kNeighbours), SavedMember(saved, kNeighbours));
  loaded.RunJobs();
  EXPECT_THAT(fitted, testing::ElementsAre("direct-ridge"));
}

TEST_F(Evolution, AOneStepPredictorOfAnotherRevisionIsLeftUnreadAndFittedAgain) {
  loaded.stream = LoadSeries(Archive::Save(saved.stream), Training::kByJobs, Changed<0, 0, false>);
  loaded.stream.LoadModels(Edited(saved.stream.SaveModels(), {3}, [](UnknownFieldSet& ensemble) {
    for (const int number : {2, 10}) {
      ensemble.DeleteByNumber(number);
      ensemble.AddVarint(number, 0);
    }
  }));
  EXPECT_EQ(loaded.Predict(), saved.Predict());
  loaded.RunJobs();
  EXPECT_THAT(fitted, testing::ElementsAre("last"));
  // It fills a short gap, which the last value could not do so well.
  for (int step = kSteps; step < kSteps + 12; ++step) loaded.Add(NAN, Second(step));
  EXPECT_NEAR(loaded.stream.history().values().back(), Wave(kSteps + 11), 0.1);
}

TEST_F(Evolution, ANewModelIsNotFittedBeforeTheOthersAre) {
  Rig young({.learning = {.retrain_every = 300}});
  young.Run(NoisyWave, 0, 100);
  loaded.stream = LoadSeries(Archive::Save(young.stream), Training::kByJobs, Changed<kDirectRidge, 0, true>);
  loaded.stream.LoadModels(young.stream.SaveModels());
  loaded.RunJobs();
  EXPECT_THAT(fitted, testing::IsEmpty());
  EXPECT_EQ(loaded.stream.state(), StreamState::kWarmingUp);
}

TEST(EvolutionOfLimits, SettingsThatThisBuildWouldRefuseCostNoReading) {
  const StreamSettings settings = Ridge({.history = {20'000}, .counter = true});
  Rig saved(settings, Training::kByJobs);
  saved.Run([](int64_t step) { return 3.0 * step; }, 0, 18'000);
  Stream loaded = LoadSeries(Edited(Archive::Save(saved.stream), {1},
                                    [](UnknownFieldSet& fields) {
                                      fields.DeleteByNumber(3);
                                      fields.AddVarint(3, kMaxHistorySteps + 1);
                                    }),
                             Training::kByJobs);
  loaded.Configure(settings, saved.events);
  EXPECT_TRUE(std::ranges::equal(loaded.history().values(), saved.stream.history().values()));
  EXPECT_EQ(loaded.status().last_value, saved.stream.status().last_value);
}

}  // namespace
}  // namespace takens
