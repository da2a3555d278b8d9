#include "zeromq/inlet.h"

#include <fmt/format.h>

#include <utility>
#include <zmq.hpp>

namespace takens {
namespace {

std::string_view PeerOf(zmq::message_t& frame) {
  const char* address = zmq_msg_gets(frame.handle(), "Peer-Address");
  return address == nullptr ? "" : address;
}

}  // namespace

Inlet::Burst Inlet::Read(InletListener& listener) {
  constexpr size_t kBurstMessages = 256;
  constexpr size_t kBurstBytes = 1 << 20;

  zmq::socket_t& from = socket();
  Burst burst;
  for (; burst.messages < kBurstMessages && burst.bytes < kBurstBytes; ++burst.messages) {
    zmq::message_t topic;
    zmq::message_t payload;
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

    std::string refusal;
    if (frames > 2) {
      refusal = fmt::format("it has {} frames, not a payload alone or a topic and a payload", frames);
    } else if (bytes > max_message_bytes_) {
      refusal = fmt::format("its {} bytes are over the limit of {} MiB; see --max-message-mib", bytes,
                            max_message_bytes_ >> 20);
    }
    const std::string_view cause =
        refusal.empty() ? listener.OnMessage(topic.to_string_view(), payload.to_string_view()) : refusal;
    if (!cause.empty()) listener.OnMalformed(cause, PeerOf(payload));
  }
  return burst;
}

int Inlet::descriptor() { return socket().get(zmq::sockopt::fd); }

bool Inlet::TakeActivity() { return std::exchange(active_, false); }

IngestSocket::IngestSocket(ZeromqContext& context, const std::string& endpoint)
    : Inlet(context.max_message_bytes()), socket_(std::make_unique<zmq::socket_t>(context.Socket(ZMQ_PULL))) {
  // For each sender. libzmq counts messages, not bytes, so this is as few as keep small ones at full speed.
  constexpr int kQueueMessages = 256;
  socket_->set(zmq::sockopt::rcvhwm, kQueueMessages);
  endpoint_ = context.Bind(*socket_, endpoint, "--ingest");
}

IngestSocket::~IngestSocket() = default;

}  // namespace takens
