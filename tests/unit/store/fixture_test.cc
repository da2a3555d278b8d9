#include <gmock/gmock.h>

#include "store/records.h"
#include "unit/store/rig.h"

// version-1.db stands for the files that users have, so every later Takens must pass this test with it.

namespace takens {
namespace {

constexpr size_t kFixtureSteps = 600;
constexpr size_t kJournalledSteps = 4;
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

// Each stream has a checkpoint, and its last few samples in the journal.
void WriteFixture(const ScratchDirectory& directory) {
  const std::vector<double> sine = NoisySine(kFixtureSteps);
  std::vector<int64_t> times_ns(kFixtureSteps);
  for (size_t i = 0; i < kFixtureSteps; ++i) times_ns[i] = kFixtureStartNs + kFixtureStepNs * int64_t(i);
  const auto part = [&](size_t first, size_t count) {
    return Samples{std::span(sine).subspan(first, count), std::span(times_ns).subspan(first, count)};
  };

  constexpr size_t kCheckpointed = kFixtureSteps - kJournalledSteps;
  InputBuffer journal;
  {
    Rig rig(directory, {.lockstep = true}, FixtureSettings);
    Send(rig.engine, "once", part(0, 2));
    for (const char* stream : kFixtureStreams) {
      Send(rig.engine, stream, part(0, kCheckpointed));
      journal.Add({.stream = stream,
                   .samples = part(kCheckpointed, kJournalledSteps),
                   .position = 100 + journal.size()});
    }
  }
  const JournalPage page = EncodeJournalPage(journal);
  StateFile file(directory.database());
  file.Write([&] { file.PutJournalPage(page.position, page.bytes); });
}

void ExpectFixtureRestores(const ScratchDirectory& directory) {
  Rig rig(directory, {.lockstep = true}, FixtureSettings);
  EXPECT_THAT(rig.warnings(), testing::IsEmpty());
  EXPECT_EQ(rig.StatusOf("once").counters.samples, 2);
  for (const char* stream : kFixtureStreams) {
    SCOPED_TRACE(stream);
    ASSERT_THAT(rig.sink.Of(stream).losses, testing::IsEmpty());
    const Forecast forecast = rig.ForecastOf(stream);
    EXPECT_EQ(forecast.origin, kFixtureSteps);
    EXPECT_EQ(forecast.sequence, 2);
    EXPECT_EQ(forecast.start_time_ns, kFixtureStartNs + kFixtureStepNs * int64_t{kFixtureSteps});
    EXPECT_LT(SineError(forecast), kTrainedSineError);
  }
}

TEST(StateFixture, Version1IsRestoredWithItsModels) {
  const ScratchDirectory directory;
  std::filesystem::copy_file(TAKENS_STATE_FIXTURE, directory.database());
  ExpectFixtureRestores(directory);
}

// Leaves its file where TAKENS_KEEP_FIXTURE says, if that is set: see docs/state.md.
TEST(StateFixture, ThePresentVersionIsRestoredWithItsModels) {
  const ScratchDirectory directory;
  WriteFixture(directory);
  if (const char* path = std::getenv("TAKENS_KEEP_FIXTURE"))
    WriteBytes(path, ReadBytes(directory.database()));
  ExpectFixtureRestores(directory);
}

}  // namespace
}  // namespace takens
