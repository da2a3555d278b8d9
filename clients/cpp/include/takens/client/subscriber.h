#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "takens/client/connection.h"

namespace takens::v1 {
class Event;
class Forecast;
}  // namespace takens::v1

namespace takens::client {

// What to receive. The messages are defined in takens/v1/takens.pb.h; a kind with no handler is not sent to
// us.
struct Subscription {
  std::string stream;  // Empty for all.
  // `missed` counts the stream's forecasts since its last one here, which were skipped or lost.
  std::function<void(const v1::Forecast& forecast, uint64_t missed)> on_forecast;
  std::function<void(const v1::Event& event)> on_event;
  // The daemon has gone, or has come back. Reconnecting needs no help.
  std::function<void(bool connected)> on_connection;
};

// Receives what the daemon publishes. For one thread.
class Subscriber {
 public:
  // Throws Error unless the daemon answers in time.
  explicit Subscriber(Subscription subscription, const std::string& endpoint = kDefaultPublishEndpoint,
                      const ConnectOptions& options = {});
  ~Subscriber();

  // Handles the next message. Returns false if none came, as when `timeout` passed or a signal arrived.
  bool Receive(std::chrono::milliseconds timeout);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace takens::client
