#include "engine/trainer.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>

namespace takens {
namespace {

// Not the lowest priority: on a busy machine, training should be slow but should still happen, and stop.
constexpr int kNiceness = 10;
constexpr int kCheapShare = 7;
constexpr std::chrono::nanoseconds kMaxCheapCredit = std::chrono::seconds(1);

std::chrono::nanoseconds ThreadProcessorTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Trainer::Trainer(double cores) : rest_ratio_(std::ceil(cores) / cores - 1) {
  for (int i = 0; i < cores; ++i) threads_.emplace_back([this] { RunThread(); });
}

void Trainer::Request(JobCost cost, std::unique_ptr<TrainingRequest> request) {
  {
    const std::lock_guard lock(mutex_);
    queues_[static_cast<size_t>(cost)].push_back(std::move(request));
  }
  requested_.notify_one();
}

void Trainer::Stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  requested_.notify_all();
  stop_asked_.notify_all();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

void Trainer::AddCounts(EngineCounters& counters) const {
  const std::lock_guard lock(mutex_);
  for (const auto& queue : queues_) counters.waiting_jobs += queue.size();
  counters.running_jobs += running_;
  counters.cheap_jobs += finished_[static_cast<size_t>(JobCost::kCheap)];
  counters.costly_jobs += finished_[static_cast<size_t>(JobCost::kCostly)];
  counters.training_ms += used_ns_ / 1'000'000;
}

void Trainer::RunThread() {
  pthread_setname_np(pthread_self(), "takens-train");
  // On Linux each thread has a niceness of its own.
  setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, gettid()) + kNiceness);

  Meter meter{ThreadProcessorTime(), kMaxCheapCredit};
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_threads_;
    requested_.wait(lock,
                    [this] { return stopping_ || Waiting(JobCost::kCheap) || Waiting(JobCost::kCostly); });
    --idle_threads_;
    if (stopping_) return;
    if (!Waiting(JobCost::kCostly)) meter.cheap_credit = kMaxCheapCredit;
    const bool cheap = Waiting(JobCost::kCheap) && meter.cheap_credit > Duration::zero();
    const JobCost cost = cheap ? JobCost::kCheap : JobCost::kCostly;
    const std::unique_ptr<TrainingRequest> request = Pop(cost);
    lock.unlock();
    Run(cost, *request, meter);
  }
}

std::unique_ptr<TrainingRequest> Trainer::Pop(JobCost cost) {
  auto& queue = queues_[static_cast<size_t>(cost)];
  std::unique_ptr<TrainingRequest> request = std::move(queue.front());
  queue.pop_front();
  ++running_;
  return request;
}

void Trainer::Run(JobCost cost, TrainingRequest& request, Meter& meter) {
  std::unique_ptr<TrainingJob> job = request.Take();
  if (job) {
    bool wanted = true;
    job->Run([&] {
      Charge(cost, meter);
      if (cost == JobCost::kCostly) GiveWayToCheapJobs(meter);
      return wanted = wanted && !stopping_ && request.StillWanted();
    });
    if (wanted) {
      ++finished_[static_cast<size_t>(cost)];
    } else {
      job.reset();
    }
  }
  request.Finish(std::move(job));
  --running_;
  Charge(cost, meter);
}

void Trainer::Charge(JobCost cost, Meter& meter) {
  const Duration used = ThreadProcessorTime() - meter.charged;
  meter.charged += used;
  used_ns_ += used.count();
  meter.cheap_credit += cost == JobCost::kCheap ? -used : kCheapShare * used;
  meter.cheap_credit = std::min(meter.cheap_credit, kMaxCheapCredit);
  if (rest_ratio_ > 0) {
    std::unique_lock lock(mutex_);
    stop_asked_.wait_for(lock, used * rest_ratio_, [this] { return stopping_.load(); });
  }
}

void Trainer::GiveWayToCheapJobs(Meter& meter) {
  while (meter.cheap_credit > Duration::zero()) {
    std::unique_lock lock(mutex_);
    if (stopping_ || idle_threads_ > 0 || !Waiting(JobCost::kCheap)) return;
    const std::unique_ptr<TrainingRequest> request = Pop(JobCost::kCheap);
    lock.unlock();
    Run(JobCost::kCheap, *request, meter);
  }
}

}  // namespace takens
