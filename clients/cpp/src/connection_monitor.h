#pragma once

#include <chrono>
#include <zmq.hpp>

namespace takens::client {

// What a socket's events say of its connection. It must be stopped or destroyed before the socket closes.
// zmq::monitor_t would poll before each look, which makes sending a single sample half as costly again.
class ConnectionMonitor {
 public:
  ConnectionMonitor(zmq::context_t& context, zmq::socket_ref socket);
  ~ConnectionMonitor() { Stop(); }

  // Takes in the events so far, without waiting.
  void Update();
  // The same, after waiting for the first.
  void Await(std::chrono::milliseconds timeout);
  void Stop();

  int descriptor() const { return descriptor_; }  // Of the latest connection, or -1.
  bool connected() const { return connected_; }
  bool key_refused() const { return key_refused_; }
  bool broke() const { return broke_; }  // A connection has ended after its handshake.

 private:
  zmq::socket_ref watched_;
  zmq::socket_t events_;
  int descriptor_ = -1;
  bool connected_ = false;
  bool key_refused_ = false;
  bool broke_ = false;
};

}  // namespace takens::client
