#include "zeromq/monitor.h"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

namespace takens {

Monitor::Monitor(ZeromqContext& context, zmq::socket_ref socket, int kinds)
    : watched_(socket), events_(context.Socket(ZMQ_PAIR)) {
  static std::atomic<uint64_t> monitors = 0;
  const std::string address = fmt::format("inproc://monitor-{}", monitors++);
  if (zmq_socket_monitor(watched_.handle(), address.c_str(), kinds) != 0) throw zmq::error_t();
  // A full queue of events would block libzmq's I/O thread, and with it every socket.
  events_.set(zmq::sockopt::rcvhwm, 0);
  events_.connect(address);
}

// So would an event that has no reader.
Monitor::~Monitor() { zmq_socket_monitor(watched_.handle(), nullptr, 0); }

std::optional<Monitor::Event> Monitor::Next() {
  zmq::message_t frame;
  if (!events_.recv(frame, zmq::recv_flags::dontwait)) return std::nullopt;
  Event event;
  std::memcpy(&event.kind, frame.data(), sizeof event.kind);
  std::memcpy(&event.value, frame.data<char>() + sizeof event.kind, sizeof event.value);
  std::ignore = events_.recv(frame);  // The endpoint.
  return event;
}

}  // namespace takens
