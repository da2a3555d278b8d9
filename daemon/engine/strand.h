#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include "engine/backlog.h"
#include "engine/shard_context.h"

namespace takens {

// Runs one shard's commands, tasks and queries, one at a time. Whoever runs them is its owner for the while:
// either its own thread, or a caller that claims a little work to save the hop. The owner takes the whole
// inbox about once a millisecond, and holds no lock while it works.
class Strand {
 public:
  using Task = std::function<void()>;

  Strand(Backlog::Apply apply, const ShardContext& context);
  ~Strand() { Stop(); }

  void Push(Command command, const Input& input);
  // Sees that what was pushed gets run. Returns true if the caller has become the owner, and must RunClaimed.
  bool Start(bool may_claim);
  void RunClaimed();
  // Returns whether it had to wait.
  bool WaitForRoom();
  bool WaitUntilIdle(std::chrono::steady_clock::time_point deadline);
  // Leaves queued commands undone. Tasks and queries still run, from now on on their callers' threads.
  void Stop();
  // The same in two steps, for a caller that cannot wait for a long command to end.
  void RequestStop();
  void WaitUntilStopped(std::chrono::steady_clock::time_point deadline);

  // Runs a task between two turns, without waiting for the commands that are queued. Tasks keep their order.
  void Post(Task task) { Enqueue(tasks_, std::move(task)); }
  // Runs a task that changes nothing, and waits for it.
  void Query(const Task& query);
  // For a command that cannot be sliced, to call often. Returns false if the command should be abandoned.
  bool AnswerQueries();
  // For a command that cannot be done at present. It is tried again shortly, and other streams go on.
  void Postpone() { backlog_.Postpone(); }

  uint64_t queued() const { return queued_.load(std::memory_order_relaxed); }
  // Whether commands are waiting long enough that training should yield.
  bool behind() const { return behind_.load(std::memory_order_relaxed); }
  // Rises as long as the owner is getting somewhere.
  uint64_t progress() const { return progress_.load(std::memory_order_relaxed); }

 private:
  using Lock = std::unique_lock<std::mutex>;
  enum class State : uint8_t { kIdle, kOwned, kStopped };

  void Enqueue(std::deque<Task>& list, Task task);
  void RunThread();
  // Runs about a millisecond of turns, and then takes the lock.
  void RunRound(Lock& lock);
  void NoteProgress() { progress_.store(progress() + 1, std::memory_order_relaxed); }

  // These need the lock.
  bool HasWork() const { return !inbox_.commands.empty() || !tasks_.empty() || !queries_.empty(); }
  void RunTasks(std::deque<Task>& list, size_t most, Lock& lock);
  bool RetryIsDue() const { return retry_at_ && std::chrono::steady_clock::now() >= *retry_at_; }
  void TakeInbox();

  const ShardContext& context_;
  Backlog backlog_;  // The owner's.

  std::mutex mutex_;
  std::condition_variable work_;     // For the thread.
  std::condition_variable changed_;  // For those who wait for room or for idleness.
  Command::Batch inbox_;
  size_t size_ = 0;  // Of the inbox and the backlog.
  std::optional<EngineClock::TimePoint> full_since_;
  std::optional<std::chrono::steady_clock::time_point> retry_at_;  // While commands are postponed.
  std::deque<Task> tasks_;
  std::deque<Task> queries_;
  State state_ = State::kIdle;
  bool stop_requested_ = false;

  // Read without the lock.
  std::atomic<bool> unstarted_ = false;
  std::atomic<bool> full_ = false;
  std::atomic<bool> behind_ = false;
  std::atomic<uint64_t> queued_ = 0;
  std::atomic<uint64_t> progress_ = 0;

  std::thread thread_;
};

}  // namespace takens
