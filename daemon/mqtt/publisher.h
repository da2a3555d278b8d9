#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "mqtt/outbox.h"
#include "mqtt/settings.h"
#include "transport/wakeup.h"

namespace takens {

class MqttSession;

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

  explicit MqttPublisher(OnChange on_change) : on_change_(std::move(on_change)) {}

  // Starts, moves or stops it. What was waiting goes to the new broker.
  void Configure(const std::optional<MqttOutputSettings>& settings);

  // Any thread may call these. `message` is a serialised Forecast or Event.
  bool enabled() const { return enabled_.load(std::memory_order_relaxed); }
  void Send(OutputKind kind, std::string_view message);
  Status status() const;

 private:
  struct Unconfirmed {
    int id = 0;
    Outbox::Item event;
  };

  void Run(const std::stop_token& stop);
  void Deliver(MqttSession& session, const std::stop_token& stop);
  // Returns whether it stopped only to let the connection be served.
  bool PublishSome(MqttSession& session);
  void SetProblem(const std::string& problem);

  const OnChange on_change_;
  Outbox outbox_;
  Wakeup wakeup_;
  std::atomic<bool> enabled_ = false;
  std::atomic<uint64_t> published_ = 0;

  mutable std::mutex mutex_;  // For changing these two, and for status().
  std::optional<MqttOutputSettings> settings_;
  std::string problem_;

  std::deque<Unconfirmed> unconfirmed_;  // The thread's.
  std::jthread thread_;                  // Last, so that it ends first.
};

}  // namespace takens
