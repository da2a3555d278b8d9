#pragma once

#include "transport/inlet.h"
#include "zeromq/context.h"

namespace takens {

// An inlet that is a ZeroMQ socket.
class SocketInlet : public Inlet {
 public:
  Burst Read(InletListener& listener) final;
  int descriptor() final;

 protected:
  explicit SocketInlet(size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  virtual zmq::socket_t& socket() = 0;
  // Whether any message has been read since the previous call.
  bool TakeActivity();

 private:
  size_t max_message_bytes_;
  bool active_ = false;
  bool drained_ = true;
};

}  // namespace takens
