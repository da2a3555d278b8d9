#include "engine/trainer.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace takens {
namespace {

// Not the lowest priority: on a busy machine, training should be slow but should still happen, and stop.
constexpr int kNiceness = 10;
// These three give the shares that the header states.
constexpr int kCheapShare = 7;
constexpr int kFirstModelsDiscount = 8;
constexpr double kYieldingShare = 0.125;
// Some jobs ask whether to go on every few microseconds, and the processor time is slow to read.
constexpr std::chrono::milliseconds kSlice{1};
// The longest that a run of cheap jobs keeps a costly one waiting.
constexpr std::chrono::nanoseconds kMaxCheapCredit = std::chrono::seconds(1);

}  // namespace

Trainer::Trainer(double cores, EngineClock& clock, std::function<bool()> must_yield)
    : share_(cores / std::ceil(cores)), clock_(clock), must_yield_(std::move(must_yield)) {
  for (int i = 0; i < cores; ++i) threads_.emplace_back([this] { RunThread(); });
}

void Trainer::Enqueue(Request request) {
  {
    const std::lock_guard lock(mutex_);
    Queue& queue = request.cost == JobCost::kCheap ? cheap_ : costly_;
    const double tag = queue.served_tag + request.price;
    queue.requests.emplace(tag, std::move(request));
  }
  requested_.notify_one();
}

void Trainer::Stop() {
  RequestStop();
  threads_.clear();
}

void Trainer::AddCounts(EngineCounters& counters) const {
  const std::lock_guard lock(mutex_);
  counters.waiting_jobs += cheap_.requests.size() + costly_.requests.size();
  counters.running_jobs += running_;
  counters.cheap_jobs += cheap_.finished;
  counters.costly_jobs += costly_.finished;
  counters.training_ms += used_ns_ / 1'000'000;
  counters.training_yields += yields_;
}

void Trainer::RunThread() {
  pthread_setname_np(pthread_self(), "takens-train");
  // On Linux each thread has a niceness of its own.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);

  Usage usage{clock_.ThreadTime(), kMaxCheapCredit};
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_threads_;
    requested_.wait(lock, stop_.get_token(),
                    [this] { return !cheap_.requests.empty() || !costly_.requests.empty(); });
    --idle_threads_;
    if (stop_.stop_requested()) return;
    if (costly_.requests.empty()) usage.cheap_credit = kMaxCheapCredit;
    RunNext(!cheap_.requests.empty() && usage.cheap_credit > Duration::zero() ? cheap_ : costly_, usage,
            lock);
  }
}

void Trainer::RunNext(Queue& queue, Usage& usage, std::unique_lock<std::mutex>& lock) {
  const auto first = queue.requests.extract(queue.requests.begin());
  const Request& request = first.mapped();
  queue.served_tag = queue.requests.empty() ? 0 : first.key();
  ++running_;
  lock.unlock();

  Assignment assignment = request.take();
  bool wanted = assignment.job != nullptr;
  const auto proceed = [&] {
    if (clock_.Now() >= usage.slice_end) {
      Charge(request, usage);
      if (request.cost == JobCost::kCostly) GiveWayToCheapJobs(usage);
    }
    return wanted = wanted && !stop_.stop_requested() && assignment.wanted();
  };
  if (wanted) assignment.job->Run(proceed);
  if (wanted) ++queue.finished;
  assignment.finish(wanted ? assignment.job : nullptr);
  assignment = {};
  --running_;
  Charge(request, usage);
  lock.lock();
}

void Trainer::Charge(const Request& request, Usage& usage) {
  const Duration used = clock_.ThreadTime() - usage.charged;
  usage.charged += used;
  used_ns_ += used.count();
  if (request.cost == JobCost::kCostly) {
    usage.cheap_credit = std::min(usage.cheap_credit + kCheapShare * used, kMaxCheapCredit);
  } else {
    usage.cheap_credit -= request.price == 0 ? used / kFirstModelsDiscount : used;
  }

  const bool was_yielding = std::exchange(usage.yielding, must_yield_());
  if (usage.yielding && !was_yielding) ++yields_;
  const double share = usage.yielding ? share_ * kYieldingShare : share_;
  if (share < 1) clock_.Sleep(std::chrono::ceil<Duration>(used * (1 / share - 1)), stop_.get_token());
  usage.slice_end = clock_.Now() + kSlice;
}

void Trainer::GiveWayToCheapJobs(Usage& usage) {
  std::unique_lock lock(mutex_);
  while (usage.cheap_credit > Duration::zero() && !stop_.stop_requested() && idle_threads_ == 0 &&
         !cheap_.requests.empty()) {
    RunNext(cheap_, usage, lock);
  }
}

}  // namespace takens
