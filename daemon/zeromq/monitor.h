#pragma once

#include <cstdint>
#include <optional>

#include "zeromq/context.h"

namespace takens {

// libzmq's news of one socket's connections. Destroy it before the socket.
class Monitor {
 public:
  struct Event {
    uint16_t kind = 0;  // A ZMQ_EVENT_ constant.
    int32_t value = 0;  // For most kinds, the connection's descriptor.
  };

  Monitor(ZeromqContext& context, zmq::socket_ref socket, int kinds);
  ~Monitor();
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;

  // Does not wait.
  std::optional<Event> Next();
  // Becomes readable at the first event after Next has found none.
  int descriptor() const { return events_.get(zmq::sockopt::fd); }

 private:
  zmq::socket_ref watched_;
  zmq::socket_t events_;
};

}  // namespace takens
