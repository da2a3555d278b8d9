#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "zeromq/host_lookup.h"
#include "zeromq/probe.h"
#include "zeromq/socket_inlet.h"

namespace takens {

struct SubscriptionOptions {
  std::string endpoint;
  std::vector<std::string> prefixes;
  std::string server_key;
  std::chrono::milliseconds timeout{0};

  bool operator==(const SubscriptionOptions&) const = default;
};

// A connection to one publisher, which mends itself. Only heartbeats show that a publisher has vanished
// without closing, and they run on a second connection, the probe.
class Subscription final : public SocketInlet {
 public:
  // Throws std::runtime_error.
  Subscription(ZeromqContext& context, SubscriptionOptions options);

  void Tend(Clock::time_point now, InletListener& listener) override;

 private:
  // Of the data link. It is open from TCP's handshake until ZeroMQ's.
  enum class State : uint8_t { kDown, kOpen, kUp };

  zmq::socket_t& socket() override { return data_->socket(); }
  // Makes both links afresh.
  void Connect();
  void ConnectProbe();
  // These two return why the data link must be made afresh, or nothing.
  std::string_view TendData(Clock::time_point now, InletListener& listener);
  std::string_view TendProbe(Clock::time_point now, InletListener& listener);
  void TendLookup(Clock::time_point now, InletListener& listener);

  ZeromqContext& context_;
  const SubscriptionOptions options_;
  std::optional<HostLookup> lookup_;
  std::string address_;    // The endpoint with no name in it. Empty until the first lookup has ended.
  bool outdated_ = false;  // The links are to an earlier address.
  std::unique_ptr<Link> data_;
  std::unique_ptr<Probe> probe_;  // Null for a publisher without heartbeats.
  State state_ = State::kDown;
  Clock::time_point heard_at_;
};

}  // namespace takens
