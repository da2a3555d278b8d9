#include "engine/backlog.h"

#include <gtest/gtest.h>

#include <map>
#include <numeric>

namespace takens {
namespace {

using namespace std::chrono_literals;

class BacklogTest : public testing::Test {
 protected:
  // One command for each letter, which names its stream. Those of capital letters are heavy, and after a ~
  // comes one to sleep.
  void Queue(std::string_view streams, EngineClock::Duration time = 1s) {
    Command::Batch batch{.opened = EngineClock::TimePoint(time)};
    auto kind = Command::Kind::kInput;
    for (const char letter : streams) {
      if (letter == '~') {
        kind = Command::Kind::kSleep;
        continue;
      }
      const std::string name(1, static_cast<char>(std::tolower(letter)));
      std::shared_ptr<StreamEntry>& entry = entries[name];
      if (!entry) entry = std::make_shared<StreamEntry>(name, 0);
      const size_t cost = std::isupper(letter) ? 10 * Backlog::kTurnCost : Backlog::kTurnCost / 2;
      batch.commands.push_back(
          {.kind = std::exchange(kind, Command::Kind::kInput), .entry = entry, .cost = cost, .size = 3});
      batch.inputs.Add({.position = ++entry->queued_position});
    }
    backlog.Take(batch);
  }

  void QueueLong(const Samples& samples) {
    const auto entry = entries["a"] = std::make_shared<StreamEntry>("a", 0);
    Command::Batch batch;
    batch.commands.push_back({.entry = entry, .cost = Backlog::kForecastCost + samples.values.size()});
    batch.inputs.Add({.samples = samples, .position = ++entry->queued_position});
    backlog.Take(batch);
  }

  std::string RunAll() {
    while (!backlog.empty()) backlog.RunTurn();
    return std::exchange(log, {});
  }

  static constexpr size_t kSlice = 4 * Backlog::kTurnCost;

  std::map<std::string, std::shared_ptr<StreamEntry>> entries;
  std::string log;
  std::string slices;
  std::vector<uint64_t> followers;
  std::function<void()> inside;  // Runs in the next command.
  Backlog backlog{[this](Command& command, const Input& input, bool superseded) {
                    if (inside) std::exchange(inside, {})();
                    log += command.entry->name + std::to_string(input.position) + (superseded ? "- " : " ");
                    followers.push_back(input.samples.followers);
                    const Samples& samples = input.samples;
                    if (samples.values.empty()) return;
                    slices += std::to_string(samples.times_ns.front()) + "+" +
                              std::to_string(samples.values.size()) + (samples.reset ? " reset" : "") +
                              (samples.partial ? ", " : ".");
                  },
                  kSlice};
};

TEST_F(BacklogTest, StreamsTakeTurnsAndEachKeepsItsOrder) {
  Queue("aaaaab");
  Queue("bbb");
  EXPECT_EQ(RunAll(), "a1 a2 b1 b2 a3 a4 b3 b4 a5 ");
  EXPECT_EQ(backlog.TakeDone().size, 27);
  for (const auto& [name, entry] : entries) EXPECT_EQ(entry.use_count(), 1);
}

TEST_F(BacklogTest, AStreamIsAsleepAgainBeforeTheNextIsWoken) {
  Queue("AB~A~BAB");
  EXPECT_EQ(RunAll(), "a1 a2 b1 b2 a3 b3 ");
}

TEST_F(BacklogTest, AStreamWithNothingWaitingGoesFirstUnlessItsCommandIsHeavy) {
  Queue("aaaa");
  backlog.RunTurn();
  Queue("Bc");
  EXPECT_EQ(RunAll(), "a1 a2 c1 a3 a4 b1 ");
}

TEST_F(BacklogTest, SparseStreamsDoNotStarveABusyOne) {
  Queue("A");
  Queue("bcdefghijklm");
  EXPECT_EQ(RunAll(), "b1 c1 d1 e1 f1 g1 h1 i1 a1 j1 k1 l1 m1 ");
}

TEST_F(BacklogTest, OnlyALateStreamSkipsToItsNewestCommand) {
  Queue("aac", 1s);
  Queue("aabb", 3s);
  backlog.NoteLateBefore(EngineClock::TimePoint(2s));
  backlog.RunTurn();
  Queue("aa", 4s);
  EXPECT_EQ(RunAll(), "a1- a2- a3- c1 b1 b2 a4 a5 a6 ");
  EXPECT_EQ(followers, std::vector<uint64_t>({3, 2, 1, 0, 0, 0, 0, 0, 0}));
}

TEST_F(BacklogTest, ALongInputGoesInSlicesWithOtherStreamsBetween) {
  const std::vector<double> values(2 * kSlice + 1);
  std::vector<int64_t> times_ns(values.size());
  std::iota(times_ns.begin(), times_ns.end(), 0);
  QueueLong({values, times_ns, /*reset=*/true});
  backlog.RunTurn();
  EXPECT_EQ(backlog.TakeDone().commands, 0);
  Queue("aBc");

  EXPECT_EQ(RunAll(), "a1 c1 a1 b1 a1 a2 ");
  EXPECT_EQ(slices, "0+4096 reset, 4096+4096, 8192+1.");
  EXPECT_EQ(followers, std::vector<uint64_t>({kSlice + 1, 0, 1, 0, 0, 0}));
  EXPECT_EQ(backlog.TakeDone().commands, 4);
}

TEST_F(BacklogTest, AnInputIsNotSupersededOnceItHasBegun) {
  QueueLong({std::vector<double>(2 * kSlice), std::vector<int64_t>(2 * kSlice)});
  backlog.RunTurn();
  Queue("aa");
  backlog.NoteLateBefore(EngineClock::TimePoint(2s));
  EXPECT_EQ(RunAll(), "a1 a1 a2- a3 ");
}

TEST_F(BacklogTest, NothingFollowsAHalt) {
  Queue("aab");
  inside = [this] { backlog.Halt(); };
  EXPECT_EQ(RunAll(), "a1 ");
}

}  // namespace
}  // namespace takens
