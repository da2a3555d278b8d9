#include "zeromq/probe.h"

namespace takens {

Probe::Probe(ZeromqContext& context, std::chrono::milliseconds timeout)
    : timeout_(timeout), link_(context, timeout) {
  const auto quarter_ms = static_cast<int>(timeout.count() / 4);
  socket().set(zmq::sockopt::handshake_ivl, static_cast<int>(timeout.count()));
  socket().set(zmq::sockopt::heartbeat_ivl, quarter_ms);
  socket().set(zmq::sockopt::heartbeat_timeout, 3 * quarter_ms);
  // A publisher from before ZeroMQ 3 sends everything to everyone, for the socket to discard.
  socket().set(zmq::sockopt::rcvhwm, 0);
}

Probe::Finding Probe::Tend(Clock::time_point now) {
  std::ignore = socket().get(zmq::sockopt::events);  // Lets the socket do its chores.
  bool refused = false;
  for (const Link::Change change : link_.TakeChanges(now)) {
    if (change == Link::Change::kAbandoned) return Finding::kAbandoned;
    refused |= change == Link::Change::kRefused;
    if (change == Link::Change::kUp) up_at_ = now;
    if (change != Link::Change::kDown || !up_at_) continue;
    up_at_.reset();
    lost_at_ = now;
    ++losses_;
  }
  // Unanswered, it lasts one timeout. The rest allows for late timers.
  const bool answers = up_at_ && now - *up_at_ > timeout_ * 3 / 2;
  answered_ |= answers;
  if (losses_ > 0 && (answered_ || (!up_at_ && now - lost_at_ >= timeout_))) return Finding::kLost;
  if (losses_ > 1 && up_at_) return Finding::kUnanswered;
  return refused ? Finding::kRefused : answers ? Finding::kAnswers : Finding::kNothing;
}

}  // namespace takens
