#include "zeromq/subscription.h"

#include "text/printable.h"
#include "zeromq/link.h"

namespace takens {

Subscription::Subscription(ZeromqContext& context, SubscriptionOptions options)
    : SocketInlet(context.max_message_bytes()),
      context_(context),
      options_(std::move(options)),
      data_(ConnectData()),
      probe_(ConnectProbe()) {}

Subscription::~Subscription() = default;

zmq::socket_t& Subscription::socket() { return data_->socket(); }

std::unique_ptr<Link> Subscription::ConnectData() {
  constexpr int kQueueMessages = 4096;
  auto link = std::make_unique<Link>(context_, options_.timeout);
  link->socket().set(zmq::sockopt::rcvhwm, kQueueMessages);
  // Subscriptions are sent as messages, and those past the limit would be lost on each reconnect.
  link->socket().set(zmq::sockopt::sndhwm, 0);
  for (const std::string& prefix : options_.prefixes) link->socket().set(zmq::sockopt::subscribe, prefix);
  context_.Connect(link->socket(), options_.endpoint, options_.server_key);
  return link;
}

std::unique_ptr<Link> Subscription::ConnectProbe() {
  const auto quarter_ms = static_cast<int>(options_.timeout.count() / 4);
  auto link = std::make_unique<Link>(context_, options_.timeout);
  link->socket().set(zmq::sockopt::heartbeat_ivl, quarter_ms);
  link->socket().set(zmq::sockopt::heartbeat_timeout, 3 * quarter_ms);
  // A publisher from before ZeroMQ 3 sends everything to everyone, for the socket to discard.
  link->socket().set(zmq::sockopt::rcvhwm, 0);
  context_.Connect(link->socket(), options_.endpoint, options_.server_key);
  return link;
}

void Subscription::Tend(Clock::time_point now, InletListener& listener) {
  const bool active = TakeActivity();
  if (active) heard_at_ = now;
  try {
    const std::string_view abandoned = TendData(now, listener);
    const std::string_view vanished = TendProbe(now);
    // Whatever the old socket has queued is read first.
    if ((abandoned.empty() && vanished.empty()) || active || Read(listener).messages > 0) return;
    listener.OnDisconnected(abandoned.empty() ? vanished : abandoned);
    data_ = ConnectData();
    up_ = suspect_ = false;
  } catch (const std::exception& error) {
    listener.OnDisconnected(Printable(error.what()));  // Out of descriptors, say. The next call tries again.
  }
}

std::string_view Subscription::TendData(Clock::time_point now, InletListener& listener) {
  for (const Link::News news : data_->TakeNews(now)) {
    switch (news) {
      case Link::News::kUp:
        listener.OnConnected();
        heard_at_ = now;
        break;
      case Link::News::kDown:
        if (up_) listener.OnDisconnected("the connection closed");
        break;
      case Link::News::kRefused:
        listener.OnDisconnected("the handshake failed: is it a PUB socket, and does --server-key fit it?");
        break;
      case Link::News::kAbandoned:
        return "it sent a frame far over --max-message-mib, or broke ZeroMQ's protocol";
    }
    up_ = news == Link::News::kUp;
    suspect_ = false;
  }
  return {};
}

std::string_view Subscription::TendProbe(Clock::time_point now) {
  std::ignore = probe_->socket().get(zmq::sockopt::events);  // Lets the socket do its chores.
  for (const Link::News news : probe_->TakeNews(now)) {
    if (news == Link::News::kDown && up_) suspect_ = true;
    if (news == Link::News::kAbandoned) probe_ = ConnectProbe();
  }
  return suspect_ && now - heard_at_ >= options_.timeout ? "it has stopped answering" : "";
}

}  // namespace takens
