#include "zeromq/socket_inlet.h"

#include <fmt/format.h>

#include <utility>

#include "transport/wall_clock.h"

namespace takens {
namespace {

std::string_view PeerOf(zmq::message_t& frame) {
  const char* address = zmq_msg_gets(frame.handle(), "Peer-Address");
  return address == nullptr ? "" : address;
}

}  // namespace

Inlet::Burst SocketInlet::Read(InletListener& listener) {
  zmq::socket_t& from = socket();
  Burst burst;
  zmq::message_t topic;
  zmq::message_t payload;
  // A message that ends a silence goes on alone: finding that none follows takes system calls.
  for (; !burst.full() && !(drained_ && burst.messages == 1); ++burst.messages) {
    burst.more = from.recv(payload, zmq::recv_flags::dontwait).has_value();
    if (!burst.more) break;
    size_t frames = 1;
    size_t bytes = payload.size();
    for (; payload.more(); ++frames, bytes += payload.size()) {
      topic.swap(payload);
      std::ignore = from.recv(payload);  // A message's frames arrive together.
    }
    active_ = true;
    burst.bytes += bytes;
    if (!Accepts(payload)) continue;

    const std::string refusal =
        frames > 2 ? fmt::format("it has {} frames, not a payload alone or a topic and a payload", frames)
                   : SizeRefusal(bytes, max_message_bytes_);
    const std::string_view cause = refusal.empty()
                                       ? listener.OnMessage({frames == 2 ? topic.to_string_view() : "",
                                                             payload.to_string_view(), WallTimeNs()})
                                       : refusal;
    if (!cause.empty()) listener.OnMalformed(cause, PeerOf(payload));
  }
  drained_ = !burst.more;
  return burst;
}

int SocketInlet::descriptor() { return socket().get(zmq::sockopt::fd); }

bool SocketInlet::TakeActivity() { return std::exchange(active_, false); }

}  // namespace takens
