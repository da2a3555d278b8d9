#include "zeromq/publisher.h"

#include <zmq.hpp>

namespace takens {

Publisher::Publisher(ZeromqContext& context, const std::string& endpoint, int queue_messages)
    : socket_(std::make_unique<zmq::socket_t>(context.Socket(ZMQ_PUB))) {
  constexpr int kLingerMs = 150;                       // For the last forecasts, at shutdown.
  constexpr int64_t kLongestSubscriptionBytes = 1024;  // All that a subscriber has reason to send.
  socket_->set(zmq::sockopt::linger, kLingerMs);
  socket_->set(zmq::sockopt::maxmsgsize, kLongestSubscriptionBytes);
  socket_->set(zmq::sockopt::sndhwm, queue_messages);
  // Subscriptions are read only between sends, and a subscriber may bring one for each of its streams.
  socket_->set(zmq::sockopt::rcvhwm, 100'000);
  endpoint_ = context.Bind(*socket_, endpoint, "--publish");
}

Publisher::~Publisher() = default;

void Publisher::Send(std::string_view topic, std::string_view payload) {
  zmq::message_t first(topic.data(), topic.size());
  zmq::message_t second(payload.data(), payload.size());
  const std::scoped_lock lock(mutex_);
  socket_->send(first, zmq::send_flags::sndmore);
  socket_->send(second, zmq::send_flags::none);
}

void Publisher::Tidy() {
  const std::scoped_lock lock(mutex_);
  std::ignore = socket_->get(zmq::sockopt::events);
}

}  // namespace takens
