#pragma once

#include "transport/inlet.h"
#include "zeromq/context.h"

namespace takens {

// An inlet that is a ZeroMQ socket.
class SocketInlet : public Inlet {
 public:
  Burst Read(InletListener& listener) override;
  int descriptor() override;

 protected:
  explicit SocketInlet(size_t max_message_bytes) : max_message_bytes_(max_message_bytes) {}

  virtual zmq::socket_t& socket() = 0;
  // Whether a message is to go to the listener. `payload` is its last frame.
  virtual bool Accepts(zmq::message_t& /*payload*/) { return true; }
  // Whether any message has been read since the previous call.
  bool TakeActivity();
  // Whether the latest Read left nothing.
  bool drained() const { return drained_; }

 private:
  size_t max_message_bytes_;
  bool active_ = false;
  bool drained_ = true;
};

}  // namespace takens
