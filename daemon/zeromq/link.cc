#include "zeromq/link.h"

namespace takens {

Link::Link(ZeromqContext& context, std::chrono::milliseconds timeout)
    : socket_(context.Socket(ZMQ_SUB)),
      monitor_(context, socket_,
               ZMQ_EVENT_CONNECTED | ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED |
                   ZMQ_EVENT_CONNECT_RETRIED | ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL |
                   ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH) {
  socket_.set(zmq::sockopt::reconnect_ivl_max, 500);
  socket_.set(zmq::sockopt::connect_timeout, static_cast<int>(timeout.count()));
  // For a publisher without heartbeats: a silence of half the timeout, and then three unanswered packets.
  const auto sixth_s = static_cast<int>(std::chrono::ceil<std::chrono::seconds>(timeout / 6).count());
  socket_.set(zmq::sockopt::tcp_keepalive_idle, 3 * sixth_s);
  socket_.set(zmq::sockopt::tcp_keepalive_intvl, sixth_s);
}

std::vector<Link::Change> Link::TakeChanges(Clock::time_point now) {
  std::vector<Change> changes;
  while (const std::optional<Monitor::Event> event = monitor_.Next()) {
    dropped_at_ = event->kind == ZMQ_EVENT_DISCONNECTED ? std::optional(now) : std::nullopt;
    if (event->kind == ZMQ_EVENT_CONNECT_RETRIED) continue;
    changes.push_back(event->kind == ZMQ_EVENT_CONNECTED             ? Change::kOpen
                      : event->kind == ZMQ_EVENT_HANDSHAKE_SUCCEEDED ? Change::kUp
                      : event->kind == ZMQ_EVENT_DISCONNECTED        ? Change::kDown
                                                                     : Change::kRefused);
  }
  // libzmq announces a retry at once, if there is to be one.
  constexpr std::chrono::milliseconds kRetryNotice(250);
  if (dropped_at_ && now - *dropped_at_ > kRetryNotice) changes.push_back(Change::kAbandoned);
  return changes;
}

}  // namespace takens
