#include "engine/shard.h"

#include <gmock/gmock.h>

#include "unit/engine/support.h"

namespace takens {
namespace {

// One stream that has had a short input, and is then given a long one.
class ShardTest : public testing::Test {
 protected:
  static constexpr size_t kShort = 100;
  static constexpr size_t kLong = 3 * kLivePolicy.slice_samples;

  // Runs `task` on the strand, after the first round of the work.
  struct InterruptingSink : CollectingSink {
    void BeginBurst() override {
      if (task) strand->Post(std::exchange(task, {}));
    }
    Strand* strand = nullptr;
    Strand::Task task;
  };

  ShardTest() {
    context.SetSettings(RidgeSettings);
    sink.strand = &shard.strand();
    Push(kShort, 1);
    Drain();
  }

  void Push(size_t samples, uint64_t number) {
    shard.strand().Push({.entry = entry},
                        {.samples = {NoisySine(samples)}, .position = number, .receipt = number});
  }
  void StartLongInput(Strand::Task after_first_slice) {
    sink.task = std::move(after_first_slice);
    Push(kLong, 2);
    shard.strand().Start(/*may_claim=*/false);
  }
  bool Drain() {
    shard.strand().Start(/*may_claim=*/false);
    return shard.strand().WaitUntilIdle(std::chrono::steady_clock::now() + kPatience);
  }

  InterruptingSink sink;
  ManualClock clock;
  ShardContext context{kLivePolicy, clock, sink, nullptr};
  const std::shared_ptr<StreamEntry> entry = std::make_shared<StreamEntry>("a", 0);
  Shard shard{context};
};

TEST_F(ShardTest, NothingShowsHalfAnInputAsDone) {
  std::optional<StreamReport> report;
  uint64_t applied = 0;
  StartLongInput([&] {
    report = shard.Report(*entry, /*with_forecast=*/true);
    applied = entry->applied_commands;
  });
  ASSERT_TRUE(Drain());

  const std::vector<Forecast> forecasts = sink.Of("a").forecasts;
  ASSERT_EQ(forecasts.size(), 2);
  EXPECT_EQ(forecasts[1].sequence, 2);
  ASSERT_EQ(report->status.counters.samples, kShort + kLivePolicy.slice_samples);
  EXPECT_EQ(report->status.origin, kShort);
  EXPECT_EQ(report->receipt, 1);
  EXPECT_EQ(report->forecast, forecasts[0]);
  EXPECT_EQ(applied, 1);
}

TEST_F(ShardTest, AStreamsTaskRunsAtTheEndOfItsInputAndBeforeTheNext) {
  uint64_t origin = 0;
  StartLongInput([&] {
    Push(kLong, 3);
    shard.Post(entry, [&] { origin = entry->stream->origin(); });
  });
  ASSERT_TRUE(Drain());
  EXPECT_EQ(origin, kShort + kLong);
}

TEST_F(ShardTest, StopDiscardsHalfAnInputAndAnswersTheTasksThatWaitedForIt) {
  std::promise<void> holding;
  std::optional<bool> has_stream;
  StartLongInput([&] {
    shard.Post(entry, [&] { has_stream = entry->stream.has_value(); });
    holding.set_value();
    Drain();  // From the strand itself, so only Stop ends it.
  });
  holding.get_future().wait();
  shard.strand().Stop();
  shard.AbandonOpenInputs();

  EXPECT_EQ(has_stream, false);
  EXPECT_EQ(entry->applied_commands, 1);
  EXPECT_EQ(sink.Of("a").forecasts.size(), 1);
}

TEST_F(ShardTest, IsBehindOnceInputsHaveWaitedATenthOfASecond) {
  for (const int wait_ms : {100, 101}) {
    bool behind = false;
    sink.task = [&] { behind = shard.strand().behind(); };
    for (int i = 0; i < 3; ++i) Push(Backlog::kTurnCost, 2);
    clock.Advance(std::chrono::milliseconds(wait_ms));
    ASSERT_TRUE(Drain());
    EXPECT_EQ(behind, wait_ms > 100);
    EXPECT_FALSE(shard.strand().behind());
  }
}

}  // namespace
}  // namespace takens
