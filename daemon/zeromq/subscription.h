#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "zeromq/link.h"
#include "zeromq/socket_inlet.h"

namespace takens {

struct SubscriptionOptions {
  std::string endpoint;
  std::vector<std::string> prefixes;
  std::string server_key;
  std::chrono::milliseconds timeout{0};

  bool operator==(const SubscriptionOptions&) const = default;
};

// A connection to one publisher, which mends itself.
//
// Only heartbeats show that a publisher has vanished without closing. But when a socket with heartbeats has
// a full queue, libzmq 4.3 drops the healthy connection and can then abort the process (its issues 3937 and
// 4364). So they run on a second connection, the probe, which subscribes to nothing and so never fills.
class Subscription final : public SocketInlet {
 public:
  // Throws std::runtime_error.
  Subscription(ZeromqContext& context, SubscriptionOptions options);

  void Tend(Clock::time_point now, InletListener& listener) override;

 private:
  // Of the data link. It is suspect if it believes that it is up, but the probe has been cut off.
  enum class State : uint8_t { kDown, kUp, kSuspect };

  zmq::socket_t& socket() override { return data_->socket(); }
  std::unique_ptr<Link> ConnectData();
  std::unique_ptr<Link> ConnectProbe();
  // Each returns why the data link must be made afresh, or nothing.
  std::string_view TendData(Clock::time_point now, InletListener& listener);
  std::string_view TendProbe(Clock::time_point now);

  ZeromqContext& context_;
  const SubscriptionOptions options_;
  std::unique_ptr<Link> data_;
  std::unique_ptr<Link> probe_;
  State state_ = State::kDown;
  Clock::time_point heard_at_;
};

}  // namespace takens
