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

// The built-in models, less one, and with the revision of another raised. Each notes its fits.
template <uint32_t removed, uint32_t revised, bool with_dummy>
ModelKinds Changed(Method method) {
  static const std::vector<ModelKind> kinds = [&]<size_t... m>(std::index_sequence<m...>) {
    std::vector<ModelKind> all(BuiltInCatalogue(method).begin(), BuiltInCatalogue(method).end());
    ((all[m].fit =
          [](const FitRequest& request) {
            const ModelKind& kind = BuiltInCatalogue(Method::kAuto)[m];
            fitted.push_back(kind.name);
            return kind.fit(request);
          }),
     ...);
    std::erase_if(all, [](const ModelKind& kind) { return kind.id == removed; });
    for (ModelKind& kind : all) kind.revision += kind.id == revised ? 1 : 0;
    const auto train = [](const FitRequest& /*request*/) -> Fit {
      fitted.emplace_back("dummy");
      return std::make_unique<RunningMedian>();
    };
    if (with_dummy) all.insert(all.begin(), KindOf<RunningMedian>(1000, 1, "dummy", {}, train));
    return all;
  }(std::make_index_sequence<7>());
  return kinds;
}

constexpr uint32_t kDirectRidge = 5;
constexpr uint32_t kNeighbours = 6;

class Evolution : public testing::Test {
 protected:
  static constexpr int64_t kSteps = 800;

  Evolution() {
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
  for (const ModelKind& kind : BuiltInCatalogue(Method::kAuto)) {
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

}  // namespace
}  // namespace takens
