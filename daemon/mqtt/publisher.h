#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "mqtt/courier.h"
#include "mqtt/outbox.h"
#include "mqtt/settings.h"
#include "transport/wakeup.h"

namespace takens {

// Publishes forecasts and events as JSON. Its own thread writes the JSON and waits for the broker, so that
// neither holds up the streams.
class MqttPublisher {
 public:
  struct Status {
    std::string url;      // Empty while off.
    std::string problem;  // Why it is not connected. Empty if it is.
    uint64_t published = 0;
    Outbox::Losses dropped;
  };

  // Called on the publisher's thread when it connects, or fails in a new way.
  using OnChange = std::function<void(const Status&)>;

  MqttPublisher(OnChange on_change, Courier::OnRefusal on_refusal)
      : on_change_(std::move(on_change)), courier_(outbox_, std::move(on_refusal)) {}

  // Starts, moves or stops it. What was waiting goes to the new broker.
  void Configure(const std::optional<MqttOutputSettings>& settings);

  // Any thread may call these. `message` is a serialised Forecast or Event.
  bool enabled() const { return enabled_.load(std::memory_order_relaxed); }
  void Send(OutputKind kind, std::string_view message);
  Status status() const;

 private:
  void Run(const std::stop_token& stop);
  void Deliver(MqttSession& session, const std::stop_token& stop);
  void SetProblem(const std::string& problem);

  const OnChange on_change_;
  Outbox outbox_;
  Wakeup wakeup_;
  std::atomic<bool> enabled_ = false;

  mutable std::mutex mutex_;  // For changing these two, and for status().
  std::optional<MqttOutputSettings> settings_;
  std::string problem_;

  Courier courier_;      // The thread's.
  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace takens
