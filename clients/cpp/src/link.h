#pragma once

#include <optional>
#include <string>
#include <zmq.hpp>

#include "connection_copy.h"
#include "connection_monitor.h"
#include "takens/client/connection.h"

namespace takens::client {

// A connecting ZeroMQ socket that, unlike a bare one, knows whether anything is at the other end.
class Link {
 public:
  explicit Link(zmq::socket_type type);

  // Starts to connect, and goes on trying.
  void Dial(const std::string& endpoint, const ConnectOptions& options);
  // Returns whether a handshake was done in time. Throws Error if our key is refused.
  bool AwaitHandshake(std::chrono::milliseconds timeout);
  // The same, but it throws Error with the reason for any failure.
  void RequireHandshake(std::chrono::milliseconds timeout);

  // Takes in the socket's events, without waiting.
  void Update() { monitor_.Update(); }
  bool connected() const { return monitor_.connected(); }
  // Whether a connection has ended after its handshake. One that ends before loses no message.
  bool broke() const { return monitor_.broke(); }
  // Fills `copy`, if the first connection is up.
  void CopyConnection(std::optional<ConnectionCopy>& copy);

  // Closes, and returns once libzmq has written the queued messages and let go of the connection.
  void Flush();

  zmq::socket_t& socket() { return socket_; }
  const std::string& endpoint() const { return endpoint_; }

 private:
  void UseKeys(const CurveKeys& keys);

  zmq::context_t context_;
  zmq::socket_t socket_;
  ConnectionMonitor monitor_{context_, socket_};
  std::string endpoint_;
  bool has_keys_ = false;
};

}  // namespace takens::client
