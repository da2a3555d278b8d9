#include "zeromq/subscription.h"

#include "text/printable.h"

namespace takens {

Subscription::Subscription(ZeromqContext& context, SubscriptionOptions options)
    : SocketInlet(context.max_message_bytes()),
      context_(context),
      options_(std::move(options)),
      data_(ConnectData()),
      probe_(ConnectProbe()) {}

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
    state_ = State::kDown;
  } catch (const std::exception& error) {
    listener.OnDisconnected(Printable(error.what()));  // Out of descriptors, say. The next call tries again.
  }
}

std::string_view Subscription::TendData(Clock::time_point now, InletListener& listener) {
  for (const Link::Change change : data_->TakeChanges(now)) {
    switch (change) {
      case Link::Change::kUp:
        listener.OnConnected();
        heard_at_ = now;
        break;
      case Link::Change::kDown:
        if (state_ != State::kDown) listener.OnDisconnected("the connection closed");
        break;
      case Link::Change::kRefused:
        listener.OnDisconnected("the handshake failed: is it a PUB socket, and does --server-key fit it?");
        break;
      case Link::Change::kAbandoned:
        return "it sent a frame far over --max-message-mib, or broke ZeroMQ's protocol";
    }
    state_ = change == Link::Change::kUp ? State::kUp : State::kDown;
  }
  return {};
}

std::string_view Subscription::TendProbe(Clock::time_point now) {
  std::ignore = probe_->socket().get(zmq::sockopt::events);  // Lets the socket do its chores.
  for (const Link::Change change : probe_->TakeChanges(now)) {
    if (change == Link::Change::kDown && state_ == State::kUp) state_ = State::kSuspect;
    if (change == Link::Change::kAbandoned) probe_ = ConnectProbe();
  }
  return state_ == State::kSuspect && now - heard_at_ >= options_.timeout ? "it has stopped answering" : "";
}

}  // namespace takens
