#pragma once

#include <string>
#include <zmq.hpp>

#include "connection_monitor.h"
#include "takens/client/connection.h"

namespace takens::client {

// A connecting ZeroMQ socket that, unlike a bare one, knows whether anything is at the other end.
class Link {
 public:
  explicit Link(zmq::socket_type type);

  // Returns once the handshake is done, or throws Error with the reason why not.
  void Connect(const std::string& endpoint, const ConnectOptions& options);

  // Takes in the socket's events, without waiting.
  void Update() { monitor_.Update(); }
  bool connected() const { return monitor_.connected(); }
  bool ever_broke() const { return monitor_.disconnections() > failed_attempts_; }

  // Lets the queued messages out and closes. Returns whether the peer has read them all.
  bool Drain();
  bool closed() const { return !socket_; }

  zmq::socket_t& socket() { return socket_; }
  const std::string& endpoint() const { return endpoint_; }

 private:
  void UseKeys(const CurveKeys& keys);

  zmq::context_t context_;
  zmq::socket_t socket_;
  ConnectionMonitor monitor_{context_, socket_};
  std::string endpoint_;
  int failed_attempts_ = 0;  // Disconnections before the first handshake, which lost no message.
};

}  // namespace takens::client
