#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <string>

#include "config/address.h"

namespace takens {

// Turns an endpoint's host name into an address, on a thread of its own. libzmq would look it up on its one
// I/O thread, at every attempt to connect, and all its sockets would wait.
class HostLookup {
 public:
  using Clock = std::chrono::steady_clock;

  struct Answer {
    std::string endpoint;  // With an address for its host. Empty if there is none,
    std::string failure;   // and then this says why.
  };

  // Nothing, for an endpoint that has no name to look up.
  static std::optional<HostLookup> For(const std::string& endpoint);

  // Starts a lookup, unless one is under way or has only just ended. Never waits, and nor does the
  // destructor.
  void Start(Clock::time_point now);
  std::optional<Answer> TakeAnswer(Clock::time_point now);

 private:
  explicit HostLookup(HostPort address) : address_(std::move(address)) {}

  HostPort address_;
  std::future<Answer> answer_;
  Clock::time_point next_at_;
};

}  // namespace takens
