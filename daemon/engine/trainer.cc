#include "engine/trainer.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <utility>

namespace takens {
namespace {

// Not the lowest priority: on a busy machine, training should be slow but should still happen, and stop.
constexpr int kNiceness = 10;
constexpr int kCheapShare = 7;
constexpr int kFirstModelsDiscount = 8;
constexpr double kYieldingShare = 0.125;
constexpr std::chrono::milliseconds kSlice{1};
constexpr std::chrono::nanoseconds kMaxCheapCredit = std::chrono::seconds(1);

std::chrono::nanoseconds ThreadProcessorTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Trainer::Trainer(double cores, std::function<bool()> must_yield)
    : share_(cores / std::ceil(cores)), must_yield_(std::move(must_yield)) {
  for (int i = 0; i < cores; ++i) threads_.emplace_back([this] { RunThread(); });
}

void Trainer::Request(JobCost cost, double price, std::unique_ptr<TrainingRequest> request) {
  {
    const std::lock_guard lock(mutex_);
    Queue& queue = queues_[static_cast<size_t>(cost)];
    queue.tickets.emplace(queue.served_place + price, Ticket{cost, price == 0, std::move(request)});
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
  for (const Queue& queue : queues_) counters.waiting_jobs += queue.tickets.size();
  counters.running_jobs += running_;
  counters.cheap_jobs += finished_[static_cast<size_t>(JobCost::kCheap)];
  counters.costly_jobs += finished_[static_cast<size_t>(JobCost::kCostly)];
  counters.training_ms += used_ns_ / 1'000'000;
  counters.training_yields += yields_;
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
    const Ticket ticket = Pop(cheap ? JobCost::kCheap : JobCost::kCostly);
    lock.unlock();
    Run(ticket, meter);
  }
}

Trainer::Ticket Trainer::Pop(JobCost cost) {
  Queue& queue = queues_[static_cast<size_t>(cost)];
  auto first = queue.tickets.extract(queue.tickets.begin());
  queue.served_place = queue.tickets.empty() ? 0 : first.key();
  ++running_;
  return std::move(first.mapped());
}

void Trainer::Run(const Ticket& ticket, Meter& meter) {
  TrainingRequest& request = *ticket.request;
  std::unique_ptr<TrainingJob> job = request.Take();
  if (job) {
    bool wanted = true;
    job->Run([&] {
      // Some jobs ask every few microseconds, and the processor time takes a system call to read.
      if (Clock::now() >= meter.slice_end) {
        Charge(ticket, meter);
        if (ticket.cost == JobCost::kCostly) GiveWayToCheapJobs(meter);
      }
      return wanted = wanted && !stopping_ && request.StillWanted();
    });
    if (wanted) {
      ++finished_[static_cast<size_t>(ticket.cost)];
    } else {
      job.reset();
    }
  }
  request.Finish(std::move(job));
  --running_;
  Charge(ticket, meter);
}

void Trainer::Charge(const Ticket& ticket, Meter& meter) {
  const Duration used = ThreadProcessorTime() - meter.charged;
  meter.charged += used;
  used_ns_ += used.count();
  if (ticket.cost == JobCost::kCostly) {
    meter.cheap_credit = std::min(meter.cheap_credit + kCheapShare * used, kMaxCheapCredit);
  } else {
    meter.cheap_credit -= ticket.first_models ? used / kFirstModelsDiscount : used;
  }
  Rest(used, meter);
  meter.slice_end = Clock::now() + kSlice;
}

void Trainer::Rest(Duration used, Meter& meter) {
  const bool was_yielding = std::exchange(meter.yielding, must_yield_());
  if (meter.yielding && !was_yielding) ++yields_;
  const double share = meter.yielding ? share_ * kYieldingShare : share_;
  if (share == 1) return;
  std::unique_lock lock(mutex_);
  stop_asked_.wait_for(lock, used * (1 / share - 1), [this] { return stopping_.load(); });
}

void Trainer::GiveWayToCheapJobs(Meter& meter) {
  while (meter.cheap_credit > Duration::zero()) {
    std::unique_lock lock(mutex_);
    if (stopping_ || idle_threads_ > 0 || !Waiting(JobCost::kCheap)) return;
    const Ticket ticket = Pop(JobCost::kCheap);
    lock.unlock();
    Run(ticket, meter);
  }
}

}  // namespace takens
