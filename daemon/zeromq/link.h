#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "zeromq/monitor.h"

namespace takens {

// A SUB socket, and the changes in its one connection.
class Link {
 public:
  using Clock = std::chrono::steady_clock;

  enum class Change : uint8_t {
    kOpen,  // The handshake has begun.
    kUp,
    kDown,      // libzmq will try again,
    kRefused,   // as it will after most failed handshakes,
    kAbandoned  // but never after a frame that is too large or is not ZeroMQ's.
  };

  // Set the socket's options, then connect it.
  Link(ZeromqContext& context, std::chrono::milliseconds timeout);

  zmq::socket_t& socket() { return socket_; }
  // What has happened since the previous call, in order.
  std::vector<Change> TakeChanges(Clock::time_point now);

 private:
  zmq::socket_t socket_;
  Monitor monitor_;
  std::optional<Clock::time_point> dropped_at_;  // Until libzmq shows that it is retrying.
};

}  // namespace takens
