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

Publisher::Publisher(ZeromqContext& context, const std::string& endpoint, int queue_messages)
    : socket_(context.Socket(ZMQ_PUB)) {
  constexpr int kLingerMs = 150;                       // For the last forecasts, at shutdown.
  constexpr int64_t kLongestSubscriptionBytes = 1024;  // All that a subscriber has reason to send.
  socket_.set(zmq::sockopt::linger, kLingerMs);
  socket_.set(zmq::sockopt::maxmsgsize, kLongestSubscriptionBytes);
  socket_.set(zmq::sockopt::sndhwm, queue_messages);
  // Subscriptions are read only between sends, and a subscriber may bring one for each of its streams.
  socket_.set(zmq::sockopt::rcvhwm, 100'000);
  endpoint_ = context.Bind(socket_, endpoint, "--publish");
}

void Publisher::Send(std::string_view topic, std::string_view payload) {
  outgoing.frames.emplace_back(topic.data(), topic.size());
  outgoing.frames.emplace_back(payload.data(), payload.size());
  if (!outgoing.held) Release();
}

void Publisher::Hold() { outgoing.held = true; }

void Publisher::Release() {
  outgoing.held = false;
  std::vector<zmq::message_t>& frames = outgoing.frames;
  if (frames.empty()) return;
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i < frames.size(); i += 2) {
    socket_.send(frames[i], zmq::send_flags::sndmore);
    socket_.send(frames[i + 1], zmq::send_flags::none);
  }
  frames.clear();
}

void Publisher::Tidy() {
  const std::scoped_lock lock(mutex_);
  std::ignore = socket_.get(zmq::sockopt::events);
}

}  // namespace takens
