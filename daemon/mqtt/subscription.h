#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "mqtt/settings.h"
#include "mqtt/topics.h"
#include "transport/inlet.h"
#include "transport/wakeup.h"

namespace takens {

// One topic filter at one broker, on a connection that mends itself.
//
// Its thread reads on even when the engine is behind, so arrival times are true and the broker gets its
// pings. Past a limit, messages at QoS 1 are left with the broker, and others are dropped and counted here.
class MqttSubscription final : public Inlet {
 public:
  // `own_topics` must outlive it.
  MqttSubscription(MqttBroker broker, const OwnTopics& own_topics, size_t max_message_bytes);

  // These are for the thread that made it. What has been received can still be read after each.
  // Connects afresh if the settings differ.
  void Configure(const MqttBroker& broker);
  // Starts to disconnect. With `for_good`, the broker is told to keep nothing for a return.
  void Close(bool for_good);
  void AwaitClosed() { thread_ = {}; }

  Burst Read(InletListener& listener) override;
  int descriptor() override { return readable_.descriptor(); }

 private:
  struct Item {
    enum class Kind : uint8_t { kMessage, kRefused, kNewSession, kUp, kDown };

    Kind kind = Kind::kMessage;
    std::string text;  // The payload, or the cause.
    std::string topic;
    int64_t arrival_ns = 0;
    bool retained = false;
    std::optional<bool> now_retained;

    size_t bytes() const { return sizeof(Item) + text.size() + topic.size(); }
  };

  void Run(const std::stop_token& stop);
  void Receive(const Delivery& message, bool acknowledged, const std::stop_token& stop);
  void Push(Item item, bool may_drop = false);
  std::optional<Item> Pop();

  MqttBroker broker_;
  const OwnTopics& own_topics_;
  const size_t max_message_bytes_;
  Wakeup readable_;
  Wakeup stopping_;
  std::atomic<bool> closed_for_good_ = false;

  std::mutex mutex_;
  std::condition_variable_any room_;
  std::deque<Item> queue_;
  size_t queued_bytes_ = 0;
  std::atomic<uint64_t> overflow_ = 0;
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace takens
