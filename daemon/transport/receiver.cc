#include "transport/receiver.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

namespace takens {

Receiver::Receiver(std::vector<Route> routes, Hooks hooks)
    : hooks_(std::move(hooks)), next_routes_(std::move(routes)), thread_([this] { Run(); }) {}

Receiver::~Receiver() { Finish(std::chrono::milliseconds(0)); }

void Receiver::SetRoutes(std::vector<Route> routes) {
  const std::scoped_lock lock(mutex_);
  next_routes_ = std::move(routes);
}

void Receiver::Finish(std::chrono::milliseconds timeout) {
  deadline_ = std::min(deadline_.load(), Inlet::Clock::now() + timeout);
}

bool Receiver::Wait(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return ended_signal_.wait_for(lock, timeout, [this] { return ended_; });
}

bool Receiver::TakeNextRoutes() {
  const std::scoped_lock lock(mutex_);
  if (!next_routes_) return false;
  routes_ = *std::exchange(next_routes_, {});
  return true;
}

void Receiver::TendInlets(Inlet::Clock::time_point now) {
  descriptors_.clear();
  for (const auto& [inlet, listener] : routes_) {
    inlet->Tend(now, *listener);
    descriptors_.push_back({.fd = inlet->descriptor(), .events = POLLIN});
  }
  unread_.assign(routes_.size(), true);
}

// libzmq's descriptors signal changes, not readiness. So an inlet is read until it has no more, and only
// then waited on. zmq_poll would hide this, at the cost of two system calls for each socket in each wait.
void Receiver::AwaitInput(std::chrono::milliseconds timeout) {
  const auto unread = static_cast<size_t>(std::ranges::count(unread_, true));
  if (unread > 0 && unread == unread_.size()) return;
  if (poll(descriptors_.data(), descriptors_.size(), unread > 0 ? 0 : timeout.count()) <= 0) return;
  for (size_t i = 0; i < unread_.size(); ++i) unread_[i] = unread_[i] || descriptors_[i].revents != 0;
}

bool Receiver::PastDeadline() const {
  const Inlet::Clock::time_point deadline = deadline_.load();
  return deadline != Inlet::Clock::time_point::max() && Inlet::Clock::now() >= deadline;
}

size_t Receiver::ReadBursts() {
  size_t amount = 0;
  for (size_t i = 0; i < routes_.size(); ++i) {
    if (!unread_[i]) continue;
    std::unique_lock lock(mutex_);
    if (next_routes_ || PastDeadline()) break;
    const Inlet::Burst burst = routes_[i].inlet->Read(*routes_[i].listener);
    lock.unlock();
    unread_[i] = burst.more;
    amount += burst.bytes + burst.messages;
    if (burst.messages > 0) hooks_.after_burst();
  }
  return amount;
}

void Receiver::Run() {
  using namespace std::chrono_literals;
  constexpr auto kTick = 100ms;
  constexpr auto kQuiet = 30ms;  // Long enough for libzmq to refill its queues from the kernel's.
  constexpr size_t kMostAtFinishBytes = 16 << 20;  // As much as there is time to save.
  pthread_setname_np(pthread_self(), "receiver");

  Inlet::Clock::time_point next_tick;
  std::optional<Inlet::Clock::time_point> busy_at;
  size_t read_at_finish = 0;
  for (auto now = Inlet::Clock::now(); now < deadline_.load(); now = Inlet::Clock::now()) {
    if (TakeNextRoutes() || now >= next_tick) {
      TendInlets(now);
      hooks_.on_tick();
      next_tick = now + kTick;
    }
    const bool finishing = deadline_.load() != Inlet::Clock::time_point::max();
    AwaitInput(finishing ? kQuiet : std::chrono::ceil<std::chrono::milliseconds>(next_tick - now));
    const size_t amount = ReadBursts();
    if (!finishing) continue;
    bool awaited = false;
    for (const Route& route : routes_) awaited |= route.inlet->WindDown();
    if (amount > 0 || awaited || !busy_at) busy_at = Inlet::Clock::now();
    read_at_finish += amount;
    if (Inlet::Clock::now() - *busy_at >= kQuiet || read_at_finish > kMostAtFinishBytes) break;
  }
  for (const Route& route : routes_) route.inlet->Close();
  const std::scoped_lock lock(mutex_);
  ended_ = true;
  ended_signal_.notify_all();
}

}  // namespace takens
