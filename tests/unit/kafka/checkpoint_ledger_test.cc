#include "kafka/checkpoint_ledger.h"

#include <gmock/gmock.h>

#include <random>

#include "kafka/position.h"
#include "replay.h"

namespace takens {
namespace {

using namespace std::chrono_literals;
using Verdict = CheckpointLedger::Verdict;

constexpr std::chrono::seconds kInterval{300};
constexpr double kOneValue[] = {1};

// One partition, where a stream's state is the list of the inputs that it has applied.
class CheckpointLedgerTest : public testing::Test {
 protected:
  void Send(const std::string& stream, int parts = 1) {
    topic.emplace_back(stream, parts);
    while (next_offset < std::ssize(topic)) Read();
  }

  void Read() {
    const auto& [stream, parts] = topic[next_offset];
    for (int part = 0; part < parts; ++part) {
      const Input input{.stream = stream, .samples = {kOneValue}, .position = PositionAt(next_offset) + part};
      if (ledger->Judge(0, input) == Verdict::kAlreadyApplied) continue;
      ledger->NoteInput(0, input, now);
      applied[stream].push_back(input.position);
    }
    ++next_offset;
  }

  // Each snapshot leaves out up to `queued` of its stream's latest inputs.
  size_t Commit(size_t queued = 0, size_t model_bytes = 0) {
    const std::vector<std::string> due = ledger->MakePlan(0, now, /*everything=*/false).due;
    for (const std::string& stream : due) {
      std::vector<uint64_t> inputs = applied[stream];
      for (size_t i = 0; i < queued && inputs.size() > saved_inputs[stream] + 1; ++i) inputs.pop_back();
      saved_inputs[stream] = inputs.size();
      ledger->NoteCheckpoint(0, {stream, inputs.back(), Archive::Save(inputs), std::string(model_bytes, 'm')},
                             now);
    }
    const auto [batch, offset] = ledger->TakeBatch(0, next_offset);
    Replay(batch, state);
    resume_offset = offset;
    return due.size();
  }

  void TakeOver() {
    ledger.emplace(kInterval);
    applied.clear();
    StateImage image = state;
    for (const std::string& stream : image.Streams()) {
      const StateImage::Checkpoint checkpoint = image.Take(stream).value();
      ASSERT_TRUE(ledger->NoteRestored(0, checkpoint));
      Archive::Load(checkpoint.snapshot.series, applied[stream]);
    }
    EXPECT_TRUE(image.DeleteRest().records().empty());
    for (next_offset = resume_offset; next_offset < std::ssize(topic);) Read();
  }

  std::optional<CheckpointLedger> ledger{kInterval};
  CheckpointLedger::Clock::time_point now{1000h};
  std::vector<std::pair<std::string, int>> topic;
  int64_t next_offset = 0;
  int64_t resume_offset = 0;
  std::map<std::string, std::vector<uint64_t>> applied;
  std::map<std::string, size_t> saved_inputs;
  StateImage state;
};

TEST_F(CheckpointLedgerTest, ATakeoverAtAnyMomentAppliesEachInputOnce) {
  std::mt19937 random(1);
  for (int step = 0; step < 3000; ++step) {
    Send(std::to_string(random() % (1 + random() % 20)), 1 + static_cast<int>(random() % 3));
    now += std::chrono::seconds(random() % 10);
    if (random() % 20 == 0) ledger->NoteUnrecordedChange("0");
    if (random() % 5 == 0) Commit(random() % 4, random() % 50 == 0 ? 2 * kChunkBytes : 0);
    if (random() % 40 != 0) continue;
    const auto before = applied;
    TakeOver();
    ASSERT_EQ(applied, before) << step;
  }
  EXPECT_GT(resume_offset, 2500);
}

TEST_F(CheckpointLedgerTest, AnIdleStreamHoldsTheResumePointBackForOneIntervalAtMost) {
  Send("idle");
  Commit();
  Send("idle");
  Commit();
  EXPECT_EQ(resume_offset, 1);
  now += kInterval;
  EXPECT_EQ(Commit(), 1);
  EXPECT_EQ(resume_offset, 2);
  now += 10 * kInterval;
  EXPECT_EQ(Commit(), 0);
}

TEST_F(CheckpointLedgerTest, CheckpointsComeOnceAnIntervalAndEvenly) {
  constexpr int kStreams = 300;
  const auto run_interval = [&] {
    std::vector<size_t> counts;
    for (const auto end = now + kInterval; now < end; now += kInterval / 10) {
      for (int i = 0; i < kStreams; ++i) Send(std::to_string(i));
      counts.push_back(Commit());
    }
    return counts;
  };
  run_interval();
  EXPECT_THAT(run_interval(), testing::Each(testing::AllOf(testing::Ge(10), testing::Le(50))));
}

TEST_F(CheckpointLedgerTest, NewModelsAreSavedAtOnceUntilTheAllowanceIsSpent) {
  Send("a");
  size_t checkpoints = 0;
  for (const auto end = now + kInterval; now < end; now += 2s) {
    ledger->NoteUnrecordedChange("a");
    checkpoints += Commit(0, 256 << 10);
  }
  EXPECT_THAT(checkpoints, testing::AllOf(testing::Ge(16), testing::Le(18)));
}

TEST_F(CheckpointLedgerTest, TicksAreCountedUntilACheckpointIncludesThem) {
  const auto later_ticks = [&] { return StateImage(state).Take("a").value().snapshot.skipped_forecasts; };
  Send("a");
  Commit();
  for (int i = 0; i < 3; ++i)
    EXPECT_EQ(ledger->Record({.kind = InputKind::kTick, .stream = "a"}), PositionAt(0));
  Replay(ledger->TakeBatch(0, next_offset).first, state);
  EXPECT_EQ(later_ticks(), 3);
  Commit();
  EXPECT_EQ(later_ticks(), 0);
}

TEST_F(CheckpointLedgerTest, AnEvictedStreamsLateSnapshotIsNotTakenForItsSuccessors) {
  Send("a");
  Commit();
  ledger->Record({.kind = InputKind::kDrop, .stream = "a"});
  Send("a");
  EXPECT_FALSE(ledger->NoteCheckpoint(0, {"a", PositionAt(0), "old"}, now));
  const auto [batch, offset] = ledger->TakeBatch(0, next_offset);
  Replay(batch, state);
  EXPECT_TRUE(state.Streams().empty());
  EXPECT_EQ(offset, 1);
  EXPECT_EQ(ledger->Judge(1, {.stream = "a", .position = 1}), Verdict::kOtherPartition);
}

}  // namespace
}  // namespace takens
