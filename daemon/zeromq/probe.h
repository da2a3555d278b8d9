#pragma once

#include <chrono>
#include <optional>

#include "zeromq/link.h"

namespace takens {

// A second connection to a publisher, which carries heartbeats and subscribes to nothing. When a socket with
// heartbeats has a full queue, libzmq 4.3 drops the healthy connection and can then abort the process (its
// issues 3937 and 4364), and this one never fills.
//
// Publishers before ZeroMQ 4.2 answer no heartbeat, so a lost probe alone does not show that one has gone.
class Probe {
 public:
  using Clock = Link::Clock;

  enum class Finding : uint8_t {
    kNothing,
    kAnswers,     // It has stayed up for longer than it could without answers.
    kLost,        // It was cut off, and the publisher either answers heartbeats or takes no new connection.
    kUnanswered,  // It was cut off twice by a publisher that is there, so it is of no use.
    kRefused,     // Its handshake failed.
    kAbandoned,   // libzmq has given it up.
  };

  // Then connect its socket.
  Probe(ZeromqContext& context, std::chrono::milliseconds timeout);

  zmq::socket_t& socket() { return link_.socket(); }
  Finding Tend(Clock::time_point now);
  // The other connection has just had its handshake, so earlier losses say nothing about it.
  void ForgetLosses() { losses_ = 0; }

 private:
  const std::chrono::milliseconds timeout_;
  Link link_;
  std::optional<Clock::time_point> up_at_;
  Clock::time_point lost_at_;
  int losses_ = 0;
  bool answered_ = false;
};

}  // namespace takens
