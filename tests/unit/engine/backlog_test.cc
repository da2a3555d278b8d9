#include "engine/backlog.h"

#include <gtest/gtest.h>

#include <map>

namespace takens {
namespace {

using namespace std::chrono_literals;

class BacklogTest : public testing::Test {
 protected:
  // One order for each letter, which names its stream. Those of capital letters are heavy.
  void Queue(std::string_view streams, Backlog::Clock::duration time = 1s) {
    OrderBatch batch{.opened = Backlog::Clock::time_point(time)};
    for (const char letter : streams) {
      const std::string name(1, static_cast<char>(std::tolower(letter)));
      std::shared_ptr<Resident>& resident = residents[name];
      if (!resident) resident = std::make_shared<Resident>(name, 0);
      const size_t weight = std::isupper(letter) ? 10 * Backlog::kTurnWeight : Backlog::kTurnWeight / 2;
      batch.orders.push_back({.resident = resident, .weight = weight, .bulk = 3});
      batch.inputs.Add({.position = ++resident->queued_position});
    }
    backlog.Take(batch);
  }

  std::string RunAll() {
    while (!backlog.empty()) backlog.RunTurn();
    return std::exchange(log, {});
  }

  std::map<std::string, std::shared_ptr<Resident>> residents;
  std::string log;
  std::vector<uint64_t> followers;
  std::function<void()> inside;  // Runs in the next order.
  Backlog backlog{[this](Order& order, const Input& input, bool superseded) {
    if (inside) std::exchange(inside, {})();
    log += order.resident->name + std::to_string(input.position) + (superseded ? "- " : " ");
    followers.push_back(input.samples.followers);
  }};
};

TEST_F(BacklogTest, StreamsTakeTurnsAndEachKeepsItsOrder) {
  Queue("aaaaab");
  Queue("bbb");
  EXPECT_EQ(RunAll(), "a1 a2 b1 b2 a3 a4 b3 b4 a5 ");
  EXPECT_EQ(backlog.TakeDone().bulk, 27);
  for (const auto& [name, resident] : residents) EXPECT_EQ(resident.use_count(), 1);
}

TEST_F(BacklogTest, AStreamWithNothingWaitingGoesFirstUnlessItsOrderIsHeavy) {
  Queue("aaaa");
  backlog.RunTurn();
  Queue("Bc");
  EXPECT_EQ(RunAll(), "a1 a2 c1 a3 a4 b1 ");
}

TEST_F(BacklogTest, FreshStreamsDoNotStarveABusyOne) {
  Queue("A");
  Queue("bcdefghijklm");
  EXPECT_EQ(RunAll(), "b1 c1 d1 e1 f1 g1 h1 i1 a1 j1 k1 l1 m1 ");
}

TEST_F(BacklogTest, OnlyALateStreamSkipsToItsNewestOrder) {
  Queue("aac", 1s);
  Queue("aabb", 3s);
  backlog.NoteLateBefore(Backlog::Clock::time_point(2s));
  backlog.RunTurn();
  Queue("aa", 4s);
  EXPECT_EQ(RunAll(), "a1- a2- a3- c1 b1 b2 a4 a5 a6 ");
  EXPECT_EQ(followers, std::vector<uint64_t>({3, 2, 1, 0, 0, 0, 0, 0, 0}));
}

TEST_F(BacklogTest, OtherStreamsLightOrdersRunInsideAHeavyOne) {
  Queue("A");
  inside = [this] {
    Queue("abBC");
    backlog.RunFreshTurns();
  };
  EXPECT_EQ(RunAll(), "b1 a1 c1 b2 a2 ");
}

TEST_F(BacklogTest, NothingFollowsAHalt) {
  Queue("aab");
  inside = [this] { backlog.Halt(); };
  EXPECT_EQ(RunAll(), "a1 ");
}

}  // namespace
}  // namespace takens
