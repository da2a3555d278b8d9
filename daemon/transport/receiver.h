#pragma once

#include <poll.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "transport/inlet.h"

namespace takens {

// The thread that reads every inlet, a burst of each in turn, and calls their listeners.
class Receiver {
 public:
  struct Route {
    std::shared_ptr<Inlet> inlet;
    std::shared_ptr<InletListener> listener;
  };

  // Both run on the receiver's thread.
  struct Hooks {
    std::function<void()> after_burst;  // May block, which slows the senders down.
    std::function<void()> on_tick;      // Ten times a second.
  };

  Receiver(std::vector<Route> routes, Hooks hooks);
  ~Receiver();

  // Once this returns, no message takes an old route. An inlet that is in the old routes and the new loses
  // nothing. From now on, only the receiver's thread may use the inlets.
  void SetRoutes(std::vector<Route> routes);
  // Reads what has already reached the machine, for `timeout` at most, and then ends. Does not wait.
  void Finish(std::chrono::milliseconds timeout);
  // Returns whether the thread ended in time. Once one has returned after the timeout of Finish, no
  // listener gets another message, even if a hook still holds the thread up.
  bool Wait(std::chrono::milliseconds timeout);

 private:
  void Run();
  bool TakeNextRoutes();
  void TendInlets(Inlet::Clock::time_point now);
  void AwaitInput(std::chrono::milliseconds timeout);
  bool PastDeadline() const;
  // Returns the bytes read, counting one more for each message.
  size_t ReadBursts();

  // The thread's.
  Hooks hooks_;
  std::vector<Route> routes_;
  std::vector<pollfd> descriptors_;  // These two for each route.
  std::vector<bool> unread_;

  std::mutex mutex_;
  std::condition_variable ended_signal_;
  std::optional<std::vector<Route>> next_routes_;
  bool ended_ = false;
  std::atomic<Inlet::Clock::time_point> deadline_ = Inlet::Clock::time_point::max();
  std::jthread thread_;
};

}  // namespace takens
