#include <gmock/gmock.h>

#include "engine/stream_entry.h"
#include "models/model_kind.h"
#include "store/open.h"
#include "unit/store/rig.h"

// version-1.db stands for the files that users have, so every later Takens must pass this test with it.

namespace takens {
namespace {

constexpr size_t kFixtureSteps = 600;
constexpr int64_t kFixtureStartNs = 1'798'761'600'000'000'000;
constexpr int64_t kFixtureStepNs = 60'000'000'000;

StreamSettings FixtureSettings(std::string_view stream) {
  StreamSettings settings = RidgeSettings();
  settings.alarm_above = 25;
  if (stream == "auto") settings.learning = {};
  if (stream == "mlp") settings.learning = {.method = Method::kMlp, .hidden = {16}};
  return settings;
}

constexpr std::array<const char*, 3> kFixtureStreams = {"auto", "mlp", "ridge"};

// Each stream has a checkpoint, and its last few samples in the journal. Returns the warnings.
std::vector<std::string> ExpectFixtureRestores(const ScratchDirectory& directory) {
  Rig rig(directory, {.lockstep = true}, FixtureSettings);
  EXPECT_EQ(rig.store.status().damage.records, 0);
  EXPECT_EQ(rig.StatusOf("once").counters.samples, 2);
  for (const char* stream : kFixtureStreams) {
    SCOPED_TRACE(stream);
    EXPECT_THAT(rig.sink.Of(stream).losses, testing::IsEmpty());
    const Forecast forecast = rig.ForecastOf(stream);
    EXPECT_EQ(forecast.origin, kFixtureSteps);
    EXPECT_EQ(forecast.sequence, 2);
    EXPECT_EQ(forecast.start_time_ns, kFixtureStartNs + kFixtureStepNs * int64_t{kFixtureSteps});
    EXPECT_LT(SineError(forecast), kTrainedSineError);
  }
  return rig.warnings();
}

class Upgrade : public testing::Test {
 protected:
  Upgrade() { WriteBytes(directory.database(), released); }

  std::filesystem::path Named(const char* suffix) const { return directory.database() += suffix; }

  // Merely reading a database leaves an empty log beside it.
  std::set<std::string> Files() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(directory.path()))
      if (entry.file_size() > 0) names.insert(entry.path().filename());
    return names;
  }

  const std::string released = ReadBytes(TAKENS_STATE_FIXTURE);
  ScratchDirectory directory;
};

TEST_F(Upgrade, Version1IsRestoredWithItsModelsAndKept) {
  EXPECT_THAT(ExpectFixtureRestores(directory), testing::ElementsAre(testing::HasSubstr("state.db.old-1")));
  EXPECT_THAT(ExpectFixtureRestores(directory), testing::IsEmpty());
  EXPECT_THAT(Files(), testing::ElementsAre("state.db", "state.db.old-1"));
  EXPECT_EQ(ReadBytes(Named(".old-1")), released);
}

TEST_F(Upgrade, AStopAtAnyRowLeavesTheFileAsItWas) {
  const auto ignore = [](const std::string& /*warning*/) {};
  int stops = 0;
  for (int rows = 0;
       !OpenStateFile(directory.database(), [&] { return rows++ < stops; }, ignore); rows = 0, ++stops) {
    ASSERT_THAT(Files(), testing::ElementsAre("state.db"));
    ASSERT_EQ(ReadBytes(directory.database()), released);
  }
  EXPECT_GE(stops, 5);
  ExpectFixtureRestores(directory);
}

TEST_F(Upgrade, ACopyThatWasNeverPutInPlaceDoesNotOutrankTheDatabase) {
  WriteBytes(Named(".replaces-old"), "from before a return to the earlier release");
  ExpectFixtureRestores(directory);
  EXPECT_THAT(Files(), testing::ElementsAre("state.db", "state.db.old-1"));
}

// The bytes of one model's fit, among all that a stream has learned.
std::optional<std::string> FitOf(std::string_view models, uint32_t id) {
  std::optional<std::string> fit;
  std::string inner(models);
  for (const uint32_t number : {3U, 1U, id}) {
    Archive::Load(std::exchange(inner, {}), [&](Archive& archive) { archive(number, inner); });
  }
  Archive::Load(inner, [&](Archive& archive) { archive(2, fit); });
  return fit;
}

TEST_F(Upgrade, EveryReleasedFitLoadsWholeUnlessItsModelHasBeenRevised) {
  constexpr uint32_t kLastReleasedId = 12;
  WriteBytes(directory.database(), ReadBytes(TAKENS_FULL_STATE_FIXTURE));
  std::set<uint32_t> unseen;
  for (const Method method : {Method::kAuto, Method::kRidge, Method::kMlp}) {
    for (const ModelKind& kind : BuiltInCatalogue(method)) {
      if (kind.id <= kLastReleasedId && kind.revision == 1) unseen.insert(kind.id);
    }
  }
  const std::set<uint32_t> ids = unseen;
  auto file = OpenStateFile(directory.database(), [] { return true; }, [](const std::string& /*warning*/) {});
  file->ReadCheckpoints([&](const CheckpointRow& row) {
    const Snapshot saved{"", 0, std::string(*Unseal(row.series, row.key)),
                         std::string(*Unseal(row.models, row.key))};
    StreamEntry entry("", 0);
    LoadSnapshot(saved, Training::kByJobs, entry);
    const std::string models = TakeSnapshot(entry)->models;
    for (const uint32_t id : ids) {
      EXPECT_TRUE(FitOf(models, id) == FitOf(saved.models, id)) << row.key.name << ", model " << id;
      if (FitOf(models, id)) unseen.erase(id);
    }
    return true;
  });
  EXPECT_THAT(unseen, testing::IsEmpty());
}

TEST_F(Upgrade, ADamagedRecordCostsWhatItWouldHaveCostBefore) {
  {
    Database database(directory.database());
    database.Transact([&] {
      database.Execute(
          "UPDATE streams SET models = substr(models, 2) WHERE name = 'mlp';"
          "UPDATE streams SET series = substr(series, 2) WHERE name = 'once';"
          "UPDATE journal SET inputs = substr(inputs, 1, length(inputs) - 1) WHERE position = 100");
    });
  }
  Rig rig(directory, {.lockstep = true}, FixtureSettings);
  EXPECT_EQ(rig.store.status().damage.records, 3);
  EXPECT_FALSE(rig.engine.Report("once"));
  EXPECT_EQ(rig.StatusOf("auto").origin, kFixtureSteps);
  EXPECT_EQ(rig.StatusOf("mlp").origin, kFixtureSteps);
  EXPECT_EQ(rig.StatusOf("ridge").origin, kFixtureSteps - 4);
}

}  // namespace
}  // namespace takens
