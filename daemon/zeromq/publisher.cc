#include "zeromq/publisher.h"

#include <vector>

namespace takens {
namespace {

struct Outgoing {
  std::vector<zmq::message_t> frames;  // A topic and a payload for each message.
  bool held = false;
};

thread_local Outgoing outgoing;

}  // namespace

Publisher::Publisher(ZeromqContext& context, const std::string& endpoint, std::optional<int> queue_messages,
                     size_t message_bytes)
    // Only its subscriptions show which key a connection has, and only XPUB hands them over.
    : socket_(context.Socket(context.uses_curve() ? ZMQ_XPUB : ZMQ_PUB)),
      peers_(context, socket_),
      budget_(queue_messages, message_bytes, context.memory_bytes()) {
  if (context.uses_curve()) socket_.set(zmq::sockopt::xpub_verbose, 1);
  constexpr int kLingerMs = 150;                       // For the last forecasts, at shutdown.
  constexpr int64_t kLongestSubscriptionBytes = 1024;  // All that a subscriber has reason to send.
  socket_.set(zmq::sockopt::linger, kLingerMs);
  socket_.set(zmq::sockopt::maxmsgsize, kLongestSubscriptionBytes);
  socket_.set(zmq::sockopt::sndhwm, budget_.queue_messages());
  // Subscriptions are read only between sends, and a subscriber may bring one for each of its streams.
  socket_.set(zmq::sockopt::rcvhwm, 100'000);
  endpoint_ = context.Bind(socket_, endpoint, "--publish");
}

void Publisher::Send(std::string_view topic, std::string_view payload) {
  outgoing.frames.emplace_back(topic.data(), topic.size());
  outgoing.frames.push_back(budget_.MakePayload(topic, payload));
  if (!outgoing.held) Release();
}

void Publisher::Hold() { outgoing.held = true; }

void Publisher::Release() {
  outgoing.held = false;
  std::vector<zmq::message_t>& frames = outgoing.frames;
  if (frames.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i < frames.size(); i += 2) {
    if (budget_.NoteSend(frames[i + 1].size())) budget_.Enforce(peers_.All());
    socket_.send(frames[i], zmq::send_flags::sndmore);
    socket_.send(frames[i + 1], zmq::send_flags::none);
  }
  frames.clear();
}

void Publisher::Tidy() {
  const std::scoped_lock lock(mutex_);
  for (zmq::message_t subscription; (socket_.get(zmq::sockopt::events) & ZMQ_POLLIN) != 0;) {
    if (socket_.recv(subscription, zmq::recv_flags::dontwait)) peers_.Identify(subscription);
  }
  peers_.CutUnknown();
}

}  // namespace takens
