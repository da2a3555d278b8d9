#include "zeromq/link.h"

#include <fmt/format.h>

#include <atomic>
#include <cstring>

namespace takens {

Link::Link(ZeromqContext& context, std::chrono::milliseconds timeout)
    : socket_(context.Socket(ZMQ_SUB)), monitor_(context.Socket(ZMQ_PAIR)) {
  socket_.set(zmq::sockopt::reconnect_ivl_max, 500);
  socket_.set(zmq::sockopt::connect_timeout, static_cast<int>(timeout.count()));
  socket_.set(zmq::sockopt::handshake_ivl, static_cast<int>(timeout.count()));

  static std::atomic<uint64_t> links = 0;
  const std::string address = fmt::format("inproc://link-{}", links++);
  constexpr int kEvents = ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED |
                          ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
                          ZMQ_EVENT_HANDSHAKE_FAILED_AUTH;
  if (zmq_socket_monitor(socket_.handle(), address.c_str(), kEvents) != 0) throw zmq::error_t();
  // A full queue of events would block libzmq's I/O thread, and with it every socket.
  monitor_.set(zmq::sockopt::rcvhwm, 0);
  monitor_.connect(address);
}

// So would an event that has no reader.
Link::~Link() { zmq_socket_monitor(socket_.handle(), nullptr, 0); }

std::vector<Link::Change> Link::TakeChanges(Clock::time_point now) {
  std::vector<Change> changes;
  for (zmq::message_t frame; monitor_.recv(frame, zmq::recv_flags::dontwait);) {
    uint16_t event = 0;
    std::memcpy(&event, frame.data(), sizeof event);
    std::ignore = monitor_.recv(frame);  // The endpoint.
    dropped_at_ = event == ZMQ_EVENT_DISCONNECTED ? std::optional(now) : std::nullopt;
    if (event == ZMQ_EVENT_CONNECT_RETRIED) continue;
    changes.push_back(event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED ? Change::kUp
                      : event == ZMQ_EVENT_DISCONNECTED      ? Change::kDown
                                                             : Change::kRefused);
  }
  // libzmq announces a retry at once, if there is to be one.
  constexpr std::chrono::milliseconds kRetryNotice(250);
  if (dropped_at_ && now - *dropped_at_ > kRetryNotice) changes.push_back(Change::kAbandoned);
  return changes;
}

}  // namespace takens
