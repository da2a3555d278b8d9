#pragma once

#include <atomic>

#include "service/log_throttle.h"
#include "service_config/config.h"
#include "zeromq/context.h"

namespace takens {

// The ZeroMQ context with the settings' keys. It reports the clients that it turns away.
class Sockets {
 public:
  explicit Sockets(const Config& config);

  // Takes up a new list of clients.
  void Configure(const Config& config);

  ZeromqContext& context() { return context_; }
  uint64_t refused_clients() const { return refused_clients_; }

 private:
  void NoteRefusal(const std::string& address, const std::string& key);

  LogThrottle refusal_log_;
  std::atomic<uint64_t> refused_clients_ = 0;
  ZeromqContext context_;
};

}  // namespace takens
