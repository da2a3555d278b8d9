#include "engine/strand.h"

#include <pthread.h>

#include <future>
#include <utility>

namespace takens {
namespace {

constexpr size_t kWholeHistoryWeight = 4096;
constexpr size_t kOrderBulk = 2;

// Room for well over a second of a stream that sends 100,000 messages a second.
constexpr size_t kFullBulk = 1 << 19;
constexpr size_t kLockstepFullBulk = 1 << 16;  // Any sample may bring seconds of training.

// The steps of overload: training yields, and then late streams skip to their newest forecast.
constexpr std::chrono::milliseconds kBehind{100};
constexpr std::chrono::milliseconds kLate{1000};

void Measure(Order& order, const Input& input) {
  const bool whole_history = order.kind == Order::Kind::kImport || order.kind == Order::Kind::kConfigure ||
                             input.kind == InputKind::kBackfill;
  const size_t samples = input.samples.values.size();
  order.weight = (whole_history ? kWholeHistoryWeight : Backlog::kForecastWeight) + samples;
  order.bulk = kOrderBulk + samples;
  order.followers = input.samples.followers;
  if (order.snapshot) order.bulk += (order.snapshot->series.size() + order.snapshot->models.size()) / 16;
}

}  // namespace

Strand::Strand(Backlog::Apply apply, Sink& sink, bool lockstep)
    : sink_(sink),
      lockstep_(lockstep),
      full_bulk_(lockstep ? kLockstepFullBulk : kFullBulk),
      backlog_(std::move(apply)),
      thread_([this] { RunThread(); }) {}

void Strand::Push(Order order, const Input& input) {
  Measure(order, input);
  const std::lock_guard lock(mutex_);
  if (stopping_) return;
  if (inbox_.orders.empty()) inbox_.opened = Clock::now();
  inbox_.weight += order.weight;
  bulk_ += order.bulk;
  inbox_.orders.push_back(std::move(order));
  inbox_.inputs.Add(input);
  queued_.store(queued() + 1, std::memory_order_relaxed);
  unstarted_.store(true, std::memory_order_relaxed);
  full_.store(bulk_ >= full_bulk_, std::memory_order_relaxed);
}

bool Strand::Start(bool may_claim) {
  if (!unstarted_.load(std::memory_order_relaxed)) return false;
  {
    const std::lock_guard lock(mutex_);
    unstarted_.store(false, std::memory_order_relaxed);
    // An owner looks at the inbox again before it leaves.
    if (owned_ || stopping_ || inbox_.orders.empty()) return false;
    if (may_claim && inbox_.weight <= Backlog::kTurnWeight) {
      owned_ = true;
      backlog_.Take(inbox_);
      return true;
    }
  }
  work_.notify_one();
  return false;
}

void Strand::RunRound() {
  if (!lockstep_) sink_.BeginBurst();
  for (size_t done = 0; done <= Backlog::kTurnWeight && !backlog_.empty();) done += backlog_.RunTurn();
  sink_.EndBurst();
  NoteProgress();
}

void Strand::RunClaimed() {
  RunRound();
  const std::lock_guard lock(mutex_);
  ReleaseRoom();
  owned_ = false;
  if (HasWork() || stopping_) work_.notify_one();
  changed_.notify_all();
}

void Strand::RunThread() {
  pthread_setname_np(pthread_self(), "takens-shard");
  Lock lock(mutex_);
  while (true) {
    work_.wait(lock, [this] { return !owned_ && (stopping_ || HasWork()); });
    if (stopping_) break;
    owned_ = true;
    while (!stopping_ && (HasWork() || !backlog_.empty())) {
      // One task a round, so that a run of checkpoints does not hold up the streams.
      if (!tasks_.empty()) RunFirstTask(tasks_, lock);
      RunPeeks(lock);
      TakeInbox();
      lock.unlock();
      RunRound();
      behind_.store(!backlog_.empty() && Clock::now() - backlog_.last_queued() > kBehind,
                    std::memory_order_relaxed);
      lock.lock();
      ReleaseRoom();
    }
    owned_ = false;
    changed_.notify_all();
  }
  for (const Task& task : std::exchange(tasks_, {})) task();
  for (const Task& task : std::exchange(peeks_, {})) task();
  stopped_ = true;
}

void Strand::TakeInbox() {
  backlog_.Take(inbox_);
  if (lockstep_) return;
  const auto now = Clock::now();
  backlog_.NoteLateBefore(now - kLate);
  // Input that is held back at the sender is getting late too, unseen.
  if (full_since_ && now - *full_since_ > kLate) {
    backlog_.NoteLateBefore(now);
    full_since_.reset();
  }
}

void Strand::ReleaseRoom() {
  const Backlog::Done done = backlog_.TakeDone();
  queued_.store(queued() - done.orders, std::memory_order_relaxed);
  bulk_ -= done.bulk;
  if (bulk_ < full_bulk_ / 2) full_since_.reset();
  if (bulk_ < full_bulk_ && full_.exchange(false, std::memory_order_relaxed)) changed_.notify_all();
}

bool Strand::WaitForRoom() {
  if (!full_.load(std::memory_order_relaxed)) return false;
  Lock lock(mutex_);
  if (!full_since_) full_since_ = Clock::now();
  work_.notify_one();  // Another sender may have filled it, and not started it yet.
  changed_.wait(lock, [this] { return !full_ || stopping_; });
  return true;
}

bool Strand::WaitUntilIdle(Clock::time_point deadline) {
  Lock lock(mutex_);
  const auto idle = [this] { return !owned_ && !HasWork() && queued() == 0; };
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
  NoteProgress();
  Lock lock(mutex_);
  RunPeeks(lock);
  if (stopping_) backlog_.Halt();
  if (lockstep_ || stopping_) return !stopping_;
  TakeInbox();
  lock.unlock();
  backlog_.RunFreshTurns();
  return true;
}

void Strand::Enlist(std::deque<Task>& list, Task task) {
  {
    const std::lock_guard lock(mutex_);
    if (stopped_) return task();
    list.push_back(std::move(task));
  }
  work_.notify_one();
}

void Strand::EnlistAndWait(std::deque<Task>& list, const Task& task) {
  const auto packaged = std::make_shared<std::packaged_task<void()>>(std::cref(task));
  std::future<void> done = packaged->get_future();
  Enlist(list, [packaged] { (*packaged)(); });
  done.get();
}

void Strand::RunFirstTask(std::deque<Task>& list, Lock& lock) {
  Task task = std::move(list.front());
  list.pop_front();
  lock.unlock();
  std::exchange(task, {})();
  lock.lock();
}

void Strand::RunPeeks(Lock& lock) {
  for (size_t count = peeks_.size(); count > 0; --count) RunFirstTask(peeks_, lock);
}

}  // namespace takens
