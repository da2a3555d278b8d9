#include "engine/strand.h"

#include <pthread.h>

#include <future>
#include <utility>

namespace takens {
namespace {

constexpr size_t kOrderWeight = 64;  // Mostly its forecast.
constexpr size_t kWholeHistoryWeight = 4096;
constexpr size_t kMaxClaimedWeight = 1024;  // About a millisecond.
constexpr size_t kFullWeight = 65536;

size_t Weight(const Order& order, const Input& input) {
  const bool whole_history = order.kind == Order::Kind::kImport || order.kind == Order::Kind::kConfigure ||
                             input.kind == InputKind::kBackfill;
  return (whole_history ? kWholeHistoryWeight : kOrderWeight) + input.samples.values.size();
}

}  // namespace

Strand::Strand(Apply apply) : apply_(std::move(apply)), thread_([this] { RunThread(); }) {}

void Strand::Push(Order order, const Input& input) {
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  inbox_.weight += Weight(order, input);
  inbox_.orders.push_back(std::move(order));
  inbox_.inputs.Add(input);
  queued_.fetch_add(1, std::memory_order_relaxed);
  unstarted_.store(true, std::memory_order_relaxed);
  full_.store(inbox_.weight >= kFullWeight, std::memory_order_relaxed);
}

bool Strand::Start(bool may_claim) {
  if (!unstarted_.load(std::memory_order_relaxed)) return false;
  {
    const std::lock_guard lock(mutex_);
    unstarted_.store(false, std::memory_order_relaxed);
    // An owner looks at the inbox again before it leaves.
    if (owned_ || stopping_ || inbox_.orders.empty()) return false;
    if (may_claim && inbox_.weight <= kMaxClaimedWeight) {
      Claim();
      return true;
    }
  }
  work_.notify_one();
  return false;
}

void Strand::Claim() {
  owned_ = true;
  std::swap(inbox_, claimed_);
  full_.store(false, std::memory_order_relaxed);
  changed_.notify_all();
}

void Strand::RunClaimed() {
  for (size_t i = 0; !stopping_; ++i) {
    if (has_tasks_.load(std::memory_order_relaxed)) {
      RunTasks(tasks_);
      RunTasks(peeks_);
    }
    if (i == claimed_.orders.size()) break;
    apply_(claimed_.orders[i], claimed_.inputs[i]);
    progress_.store(progress() + 1, std::memory_order_relaxed);
  }
  queued_.fetch_sub(claimed_.orders.size(), std::memory_order_relaxed);
  claimed_.orders.clear();
  claimed_.inputs.Clear();
  claimed_.weight = 0;

  const std::lock_guard lock(mutex_);
  owned_ = false;
  if (HasWork() || stopping_) work_.notify_one();
  changed_.notify_all();
}

void Strand::RunThread() {
  pthread_setname_np(pthread_self(), "takens-shard");
  std::unique_lock lock(mutex_);
  while (true) {
    work_.wait(lock, [this] { return !owned_ && (stopping_ || HasWork()); });
    if (stopping_) break;
    Claim();
    lock.unlock();
    RunClaimed();
    lock.lock();
  }
  for (const Task& task : std::exchange(tasks_, {})) task();
  for (const Task& task : std::exchange(peeks_, {})) task();
  stopped_ = true;
}

bool Strand::WaitForRoom() {
  if (!full_.load(std::memory_order_relaxed)) return false;
  std::unique_lock lock(mutex_);
  work_.notify_one();  // Another sender may have filled it, and not started it yet.
  changed_.wait(lock, [this] { return !full_ || stopping_; });
  return true;
}

bool Strand::WaitUntilIdle(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  const auto idle = [this] { return !owned_ && !HasWork(); };
  changed_.wait_until(lock, deadline, [&] { return idle() || stopping_; });
  return idle();
}

void Strand::Stop() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  work_.notify_one();
  changed_.notify_all();
  thread_.join();
}

void Strand::Post(Task task) { Enlist(tasks_, std::move(task)); }
void Strand::Call(const Task& task) { EnlistAndWait(tasks_, task); }
void Strand::Peek(const Task& task) { EnlistAndWait(peeks_, task); }

bool Strand::Pause() {
  progress_.store(progress() + 1, std::memory_order_relaxed);
  if (has_tasks_.load(std::memory_order_relaxed)) RunTasks(peeks_);
  return !stopping_;
}

void Strand::Enlist(std::vector<Task>& list, Task task) {
  {
    const std::lock_guard lock(mutex_);
    if (stopped_) return task();
    list.push_back(std::move(task));
    has_tasks_.store(true, std::memory_order_relaxed);
  }
  work_.notify_one();
}

void Strand::EnlistAndWait(std::vector<Task>& list, const Task& task) {
  const auto packaged = std::make_shared<std::packaged_task<void()>>(std::cref(task));
  std::future<void> done = packaged->get_future();
  Enlist(list, [packaged] { (*packaged)(); });
  done.get();
}

void Strand::RunTasks(std::vector<Task>& list) {
  std::vector<Task> taken;
  {
    const std::lock_guard lock(mutex_);
    taken.swap(list);
    has_tasks_.store(!tasks_.empty() || !peeks_.empty(), std::memory_order_relaxed);
  }
  for (const Task& task : taken) task();
}

}  // namespace takens
