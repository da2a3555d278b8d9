#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/input_buffer.h"
#include "engine/order.h"

namespace takens {

// Runs one shard's orders and tasks, one at a time. Whoever runs them is its owner for the while: either its
// own thread, or a caller that claims a little work to save the hop. The owner takes the whole inbox at
// once, so it holds no lock while it works.
class Strand {
 public:
  using Apply = std::function<void(Order&, const Input&)>;
  using Task = std::function<void()>;

  explicit Strand(Apply apply);
  ~Strand() { Stop(); }

  void Push(Order order, const Input& input);
  // Sees that what was pushed gets run. Returns true if the caller has become the owner, and must RunClaimed.
  bool Start(bool may_claim);
  void RunClaimed();
  // Returns whether it had to wait.
  bool WaitForRoom();
  bool WaitUntilIdle(std::chrono::steady_clock::time_point deadline);
  // Leaves queued orders undone. Tasks still run, from now on on their callers' threads.
  void Stop();

  // Runs a task between two orders, ahead of those that wait.
  void Post(Task task);
  // The same, and waits for it.
  void Call(const Task& task);
  // Like Call, for a task that changes nothing, which may therefore run inside a long order.
  void Peek(const Task& task);
  // A long order calls this often. It runs the peeks, and returns false if the order should be abandoned.
  bool Pause();

  uint64_t queued() const { return queued_.load(std::memory_order_relaxed); }
  // Rises as long as the owner is getting somewhere.
  uint64_t progress() const { return progress_.load(std::memory_order_relaxed); }

 private:
  struct Batch {
    std::vector<Order> orders;
    InputBuffer inputs;  // One for each order.
    size_t weight = 0;   // The work, in units of one sample learned.
  };

  void Enlist(std::vector<Task>& list, Task task);
  void EnlistAndWait(std::vector<Task>& list, const Task& task);
  void RunTasks(std::vector<Task>& list);
  void RunThread();
  bool HasWork() const { return !inbox_.orders.empty() || !tasks_.empty() || !peeks_.empty(); }
  void Claim();

  const Apply apply_;
  Batch claimed_;  // The owner's.

  std::mutex mutex_;
  std::condition_variable work_;     // For the thread.
  std::condition_variable changed_;  // For those who wait for room or for idleness.
  Batch inbox_;
  std::vector<Task> tasks_;
  std::vector<Task> peeks_;
  bool owned_ = false;
  bool stopped_ = false;

  // Read without the lock.
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> unstarted_ = false;
  std::atomic<bool> full_ = false;
  std::atomic<bool> has_tasks_ = false;
  std::atomic<uint64_t> queued_ = 0;
  std::atomic<uint64_t> progress_ = 0;

  std::thread thread_;
};

}  // namespace takens
