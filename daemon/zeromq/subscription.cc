#include "zeromq/subscription.h"

#include "text/printable.h"

namespace takens {
namespace {

constexpr std::string_view kHandshakeFailed =
    "the handshake failed: is it a PUB socket, and does --server-key fit it?";

}  // namespace

Subscription::Subscription(ZeromqContext& context, SubscriptionOptions options)
    : SocketInlet(context.max_message_bytes()),
      context_(context),
      options_(std::move(options)),
      lookup_(HostLookup::For(options_.endpoint)),
      address_(lookup_ ? "" : options_.endpoint) {
  Connect();
  if (lookup_) lookup_->Start(Clock::now());
}

void Subscription::Connect() {
  constexpr int kQueueMessages = 4096;
  auto link = std::make_unique<Link>(context_, options_.timeout);
  link->socket().set(zmq::sockopt::rcvhwm, kQueueMessages);
  // Subscriptions are sent as messages, and those past the limit would be lost on each reconnect.
  link->socket().set(zmq::sockopt::sndhwm, 0);
  // libzmq 4.3.4 never stops this timer for a publisher from before ZeroMQ 4. The probe has one instead.
  link->socket().set(zmq::sockopt::handshake_ivl, 0);
  for (const std::string& prefix : options_.prefixes) link->socket().set(zmq::sockopt::subscribe, prefix);
  if (!address_.empty()) {
    context_.Connect(link->socket(), address_, options_.server_key);
    ConnectProbe();
  }
  data_ = std::move(link);
  state_ = State::kDown;
  outdated_ = false;
}

void Subscription::ConnectProbe() {
  auto probe = std::make_unique<Probe>(context_, options_.timeout);
  context_.Connect(probe->socket(), address_, options_.server_key);
  probe_ = std::move(probe);
}

void Subscription::Tend(Clock::time_point now, InletListener& listener) {
  const bool active = TakeActivity();
  if (active) heard_at_ = now;
  try {
    std::string_view fault = TendData(now, listener);
    // A publisher from before ZeroMQ 4 has no handshake for libzmq to report, and no heartbeats.
    if (active && state_ == State::kOpen) {
      listener.OnConnected();
      state_ = State::kUp;
      probe_.reset();
    }
    if (fault.empty() && probe_) fault = TendProbe(now, listener);
    if (lookup_) TendLookup(now, listener);
    // Whatever the old socket has queued is read first.
    if ((fault.empty() && !outdated_) || active || Read(listener).messages > 0) return;
    if (!fault.empty()) listener.OnDisconnected(fault);
    Connect();
  } catch (const std::exception& error) {
    listener.OnDisconnected(Printable(error.what()));  // Out of descriptors, say. The next call tries again.
  }
}

std::string_view Subscription::TendData(Clock::time_point now, InletListener& listener) {
  for (const Link::Change change : data_->TakeChanges(now)) {
    switch (change) {
      case Link::Change::kOpen:
        state_ = State::kOpen;
        heard_at_ = now;
        break;
      case Link::Change::kUp:
        listener.OnConnected();
        state_ = State::kUp;
        heard_at_ = now;
        probe_ ? probe_->ForgetLosses() : ConnectProbe();
        break;
      case Link::Change::kDown:
        if (state_ == State::kUp) listener.OnDisconnected("the connection closed");
        state_ = State::kDown;
        ConnectProbe();  // Whoever comes back may answer otherwise.
        break;
      case Link::Change::kRefused:
        listener.OnDisconnected(kHandshakeFailed);
        state_ = State::kDown;
        break;
      case Link::Change::kAbandoned:
        return "it sent a frame far over --max-message-mib, or broke ZeroMQ's protocol";
    }
  }
  return {};
}

std::string_view Subscription::TendProbe(Clock::time_point now, InletListener& listener) {
  constexpr std::string_view kSilent = "it has stopped answering";
  const bool quiet = now - heard_at_ >= options_.timeout;
  switch (probe_->Tend(now)) {
    case Probe::Finding::kNothing:
      break;
    case Probe::Finding::kAnswers:
      return state_ == State::kOpen && quiet ? kSilent : "";
    case Probe::Finding::kLost:
      return state_ != State::kDown && quiet ? kSilent : "";
    case Probe::Finding::kUnanswered:
      probe_.reset();  // TCP's keepalive still notices a machine that has gone.
      break;
    case Probe::Finding::kRefused:
      if (state_ == State::kOpen) listener.OnDisconnected(kHandshakeFailed);
      break;
    case Probe::Finding::kAbandoned:
      ConnectProbe();
  }
  return {};
}

// The name is looked up for as long as the publisher is away, since it may come back elsewhere.
void Subscription::TendLookup(Clock::time_point now, InletListener& listener) {
  const std::optional<HostLookup::Answer> answer = lookup_->TakeAnswer(now);
  if (state_ == State::kUp) return;
  if (answer && answer->endpoint.empty()) {
    listener.OnDisconnected(answer->failure);
  } else if (answer && answer->endpoint != address_) {
    address_ = answer->endpoint;
    outdated_ = true;
  }
  lookup_->Start(now);
}

}  // namespace takens
