#include "connection_monitor.h"

#include <cstring>

#include "socket_io.h"

namespace takens::client {

ConnectionMonitor::ConnectionMonitor(zmq::context_t& context, zmq::socket_ref socket)
    : watched_(socket), events_(context, zmq::socket_type::pair) {
  constexpr const char* kEndpoint = "inproc://monitor";
  constexpr int kEvents = ZMQ_EVENT_CONNECTED | ZMQ_EVENT_HANDSHAKE_SUCCEEDED |
                          ZMQ_EVENT_HANDSHAKE_FAILED_AUTH | ZMQ_EVENT_DISCONNECTED;
  if (zmq_socket_monitor(watched_.handle(), kEndpoint, kEvents) != 0) throw zmq::error_t();
  events_.set(zmq::sockopt::rcvhwm, 0);  // A full queue of events would block libzmq.
  events_.connect(kEndpoint);
}

void ConnectionMonitor::Update() {
  // An event is a frame of its 16-bit kind and 32-bit value, and then a frame with the endpoint.
  for (zmq::message_t frame; TakeFrame(events_, frame);) {
    if (!frame.more()) continue;
    uint16_t event = 0;
    std::memcpy(&event, frame.data(), sizeof event);
    if (event == ZMQ_EVENT_CONNECTED)
      std::memcpy(&descriptor_, frame.data<char>() + sizeof event, sizeof descriptor_);
    broke_ |= connected_ && event == ZMQ_EVENT_DISCONNECTED;
    connected_ = event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
    key_refused_ |= event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
  }
}

void ConnectionMonitor::Await(std::chrono::milliseconds timeout) {
  if (AwaitFrame(events_, timeout)) Update();
}

void ConnectionMonitor::Stop() {
  if (!events_) return;
  zmq_socket_monitor(watched_.handle(), nullptr, 0);
  events_.close();
}

}  // namespace takens::client
