#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/backlog.h"
#include "engine/sink.h"

namespace takens {

// Runs one shard's orders and tasks, one at a time. Whoever runs them is its owner for the while: either its
// own thread, or a caller that claims a little work to save the hop. The owner takes the whole inbox about
// once a millisecond, and holds no lock while it works.
class Strand {
 public:
  using Clock = Backlog::Clock;
  using Task = std::function<void()>;

  // Under lockstep no order is superseded, and none runs inside another.
  Strand(Backlog::Apply apply, Sink& sink, bool lockstep);
  ~Strand() { Stop(); }

  void Push(Order order, const Input& input);
  // Sees that what was pushed gets run. Returns true if the caller has become the owner, and must RunClaimed.
  bool Start(bool may_claim);
  void RunClaimed();
  // Returns whether it had to wait.
  bool WaitForRoom();
  bool WaitUntilIdle(Clock::time_point deadline);
  // Leaves queued orders undone. Tasks still run, from now on on their callers' threads.
  void Stop();

  // Runs a task between two orders, without waiting for those that are queued. Tasks keep their order.
  void Post(Task task);
  // The same, and waits for it.
  void Call(const Task& task);
  // Like Call, for a task that changes nothing, which may therefore run inside a long order.
  void Peek(const Task& task);
  // A long order calls this often. It runs the peeks and other streams' light orders, and returns false if
  // the order should be abandoned.
  bool Pause();

  uint64_t queued() const { return queued_.load(std::memory_order_relaxed); }
  // Whether orders are waiting long enough that training should yield.
  bool behind() const { return behind_.load(std::memory_order_relaxed); }
  // Rises as long as the owner is getting somewhere.
  uint64_t progress() const { return progress_.load(std::memory_order_relaxed); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  void Enlist(std::deque<Task>& list, Task task);
  void EnlistAndWait(std::deque<Task>& list, const Task& task);
  void RunThread();
  void RunRound();
  void NoteProgress() { progress_.store(progress() + 1, std::memory_order_relaxed); }

  // These need the lock.
  bool HasWork() const { return !inbox_.orders.empty() || !tasks_.empty() || !peeks_.empty(); }
  void RunFirstTask(std::deque<Task>& list, Lock& lock);
  void RunPeeks(Lock& lock);
  void TakeInbox();
  void ReleaseRoom();

  Sink& sink_;
  const bool lockstep_;
  const size_t full_bulk_;
  Backlog backlog_;  // The owner's.

  std::mutex mutex_;
  std::condition_variable work_;     // For the thread.
  std::condition_variable changed_;  // For those who wait for room or for idleness.
  OrderBatch inbox_;
  size_t bulk_ = 0;  // Of the inbox and the backlog.
  std::optional<Clock::time_point> full_since_;
  std::deque<Task> tasks_;
  std::deque<Task> peeks_;
  bool owned_ = false;
  bool stopped_ = false;

  // Read without the lock.
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> unstarted_ = false;
  std::atomic<bool> full_ = false;
  std::atomic<bool> behind_ = false;
  std::atomic<uint64_t> queued_ = 0;
  std::atomic<uint64_t> progress_ = 0;

  std::thread thread_;
};

}  // namespace takens
