#include "transport/receiver.h"

#include <gtest/gtest.h>

#include <latch>

namespace takens {
namespace {

using namespace std::chrono_literals;

// Always has a message.
struct Flood final : Inlet, InletListener {
  Burst Read(InletListener& listener) override {
    listener.OnMessage({});
    return {.messages = 1};
  }
  int descriptor() override { return -1; }

  std::string_view OnMessage(const Delivery& /*message*/) override {
    ++messages;
    return {};
  }
  void OnMalformed(std::string_view /*cause*/, std::string_view /*peer*/) override {}
  void OnOverflow(uint64_t /*messages*/) override {}
  void OnConnected() override {}
  void OnDisconnected(std::string_view /*cause*/) override {}

  std::atomic<int> messages = 0;
};

// By then the journal is closed, and a sender would be told that its message was taken.
TEST(Receiver, OneThatWasHeldUpPastItsDeadlineTakesNothingMore) {
  const auto flood = std::make_shared<Flood>();
  std::latch held(1), released(1);
  const auto hold = [&] {
    if (flood->messages == 1) held.count_down();
    released.wait();
  };
  Receiver receiver({{flood, flood}, {flood, flood}}, {.after_burst = hold, .on_tick = [] {}});
  held.wait();
  receiver.Finish(0ms);
  EXPECT_FALSE(receiver.Wait(0ms));
  released.count_down();
  EXPECT_TRUE(receiver.Wait(1min));
  EXPECT_EQ(flood->messages, 1);
}

}  // namespace
}  // namespace takens
