#include "engine/strand.h"

#include <pthread.h>

#include <cassert>
#include <future>
#include <utility>

namespace takens {
namespace {

constexpr size_t kWholeHistoryCost = 4096;  // Of a command that may rework a stream's history.
constexpr size_t kCommandSize = 2;          // So that empty inputs fill the queue too.
constexpr size_t kSampleBytes = sizeof(double) + sizeof(int64_t);
constexpr std::chrono::milliseconds kBehindAfter{100};  // The first step of overload, well before lateness.
// Soon enough that a passing fault goes unnoticed, and seldom enough that a lasting one costs little.
constexpr std::chrono::milliseconds kRetryInterval{200};

void Measure(Command& command, const Input& input) {
  const bool is_input = command.kind == Command::Kind::kInput || command.kind == Command::Kind::kReplay;
  const bool whole_history = !is_input || command.wakes || input.kind == InputKind::kBackfill;
  const size_t samples = input.samples.values.size();
  command.cost = (whole_history ? kWholeHistoryCost : Backlog::kForecastCost) + samples;
  command.size = kCommandSize + samples;
  command.followers = input.samples.followers;
  if (command.snapshot) command.size += command.snapshot->bytes() / kSampleBytes;
}

}  // namespace

Strand::Strand(Backlog::Apply apply, const ShardContext& context)
    : context_(context),
      backlog_(std::move(apply), context.policy.slice_samples),
      thread_([this] { RunThread(); }) {}

void Strand::Push(Command command, const Input& input) {
  Measure(command, input);
  const std::lock_guard lock(mutex_);
  if (stop_requested_) return;
  if (inbox_.commands.empty()) inbox_.opened = context_.clock.Now();
  inbox_.cost += command.cost;
  size_ += command.size;
  inbox_.commands.push_back(std::move(command));
  inbox_.inputs.Add(input);
  queued_.store(queued() + 1, std::memory_order_relaxed);
  unstarted_.store(true, std::memory_order_relaxed);
  full_.store(size_ >= context_.policy.queue_capacity, std::memory_order_relaxed);
}

bool Strand::Start(bool may_claim) {
  if (!unstarted_.load(std::memory_order_relaxed)) return false;
  {
    const std::lock_guard lock(mutex_);
    unstarted_.store(false, std::memory_order_relaxed);
    // An owner looks at the inbox again before it leaves.
    if (state_ != State::kIdle || stop_requested_ || inbox_.commands.empty()) return false;
    if (may_claim && context_.policy.inputs_are_quick && inbox_.cost <= Backlog::kTurnCost) {
      state_ = State::kOwned;
      backlog_.Take(inbox_);
      return true;
    }
  }
  work_.notify_one();
  return false;
}

void Strand::RunClaimed() {
  Lock lock(mutex_, std::defer_lock);
  RunRound(lock);
  assert(backlog_.empty() && "the thread is not woken for what a claimant leaves in the backlog");
  state_ = State::kIdle;
  if (HasWork() || stop_requested_) work_.notify_one();
  changed_.notify_all();
}

void Strand::RunThread() {
  pthread_setname_np(pthread_self(), "takens-shard");
  Lock lock(mutex_);
  while (true) {
    while (state_ != State::kIdle || !(stop_requested_ || HasWork() || RetryIsDue())) {
      retry_at_ ? void(work_.wait_for(lock, kRetryInterval)) : work_.wait(lock);
    }
    if (stop_requested_) break;
    state_ = State::kOwned;
    while (!stop_requested_ && (HasWork() || RetryIsDue() || !backlog_.empty())) {
      // One task a round, so that a run of checkpoints does not hold up the streams.
      RunTasks(tasks_, 1, lock);
      RunTasks(queries_, queries_.size(), lock);
      TakeInbox();
      lock.unlock();
      RunRound(lock);
    }
    state_ = State::kIdle;
    changed_.notify_all();
  }
  for (const Task& task : std::exchange(tasks_, {})) task();
  for (const Task& query : std::exchange(queries_, {})) query();
  state_ = State::kStopped;
  changed_.notify_all();
}

void Strand::TakeInbox() {
  if (RetryIsDue()) {
    retry_at_.reset();
    backlog_.Resume();
  }
  backlog_.Take(inbox_);
  const EngineClock::TimePoint now = context_.clock.Now();
  backlog_.NoteLateBefore(now - context_.policy.late_after);
  // Input that is held back at the sender is getting late too, unseen.
  if (full_since_ && now - *full_since_ > context_.policy.late_after) {
    backlog_.NoteLateBefore(now);
    full_since_.reset();
  }
}

void Strand::RunRound(Lock& lock) {
  if (context_.policy.inputs_are_quick) context_.sink.BeginBurst();
  for (size_t cost = 0; cost <= Backlog::kTurnCost && !backlog_.empty();) cost += backlog_.RunTurn();
  context_.sink.EndBurst();
  NoteProgress();
  const Backlog::Done done = backlog_.TakeDone();
  if (done.commands > 0) {
    behind_.store(!backlog_.empty() && context_.clock.Now() - done.queued > kBehindAfter,
                  std::memory_order_relaxed);
  }

  lock.lock();
  assert(state_ == State::kOwned && done.commands <= queued() && done.size <= size_);
  queued_.store(queued() - done.commands, std::memory_order_relaxed);
  size_ -= done.size;
  assert((queued() == 0) == (size_ == 0));
  if (backlog_.has_postponed() && !retry_at_) {
    retry_at_ = std::chrono::steady_clock::now() + kRetryInterval;
    work_.notify_one();
  }
  const size_t capacity = context_.policy.queue_capacity;
  if (size_ < capacity / 2) full_since_.reset();
  if (size_ < capacity && full_.exchange(false, std::memory_order_relaxed)) changed_.notify_all();
}

bool Strand::WaitForRoom() {
  if (!full_.load(std::memory_order_relaxed)) return false;
  Lock lock(mutex_);
  if (!full_since_) full_since_ = context_.clock.Now();
  work_.notify_one();  // Another sender may have filled it, and not started it yet.
  changed_.wait(lock, [this] { return !full_ || stop_requested_; });
  return true;
}

bool Strand::WaitUntilIdle(std::chrono::steady_clock::time_point deadline) {
  Lock lock(mutex_);
  const auto idle = [this] { return state_ != State::kOwned && !HasWork() && queued() == 0; };
  changed_.wait_until(lock, deadline, [&] { return idle() || stop_requested_; });
  return idle();
}

void Strand::RequestStop() {
  {
    const std::lock_guard lock(mutex_);
    stop_requested_ = true;
  }
  work_.notify_one();
  changed_.notify_all();
}

void Strand::WaitUntilStopped(std::chrono::steady_clock::time_point deadline) {
  Lock lock(mutex_);
  changed_.wait_until(lock, deadline, [this] { return state_ == State::kStopped; });
}

void Strand::Stop() {
  RequestStop();
  if (thread_.joinable()) thread_.join();
}

void Strand::Query(const Task& query) {
  const auto packaged = std::make_shared<std::packaged_task<void()>>(std::cref(query));
  std::future<void> done = packaged->get_future();
  Enqueue(queries_, [packaged] { (*packaged)(); });
  done.get();
}

bool Strand::AnswerQueries() {
  NoteProgress();
  Lock lock(mutex_);
  RunTasks(queries_, queries_.size(), lock);
  if (stop_requested_) backlog_.Halt();
  return !stop_requested_;
}

void Strand::Enqueue(std::deque<Task>& list, Task task) {
  {
    const std::lock_guard lock(mutex_);
    if (state_ == State::kStopped) return task();
    list.push_back(std::move(task));
  }
  work_.notify_one();
}

void Strand::RunTasks(std::deque<Task>& list, size_t most, Lock& lock) {
  assert(state_ == State::kOwned);
  for (; most > 0 && !list.empty(); --most) {
    Task task = std::move(list.front());
    list.pop_front();
    lock.unlock();
    std::exchange(task, {})();
    lock.lock();
  }
}

}  // namespace takens
