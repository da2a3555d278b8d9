#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/counters.h"
#include "forecast/training_job.h"

namespace takens {

// A place in the training queue. It holds no history, so a long queue is small and never out of date.
class TrainingRequest {
 public:
  virtual ~TrainingRequest() = default;

  // Makes the job, now that a thread is ready for it. Null if none is due any more.
  virtual std::unique_ptr<TrainingJob> Take() = 0;
  // Asked between slices.
  virtual bool StillWanted() const = 0;
  // Follows every Take. Null if there was no job or it was abandoned.
  virtual void Finish(std::unique_ptr<TrainingJob> job) = 0;
};

// The low-priority pool that runs training jobs.
//
// Cheap jobs go first, and interrupt a costly one between its slices. So that none starves, a costly job that
// needs the time gets an eighth of it, or a sixtieth while streams wait for their first models.
//
// Each cost has a self-clocked fair queue: a request's place is its price beyond that of the latest one
// served. So low prices go first, and every request's turn comes.
class Trainer {
 public:
  // Uses at most `cores`, which is positive and may be a fraction, and an eighth of that while `must_yield`.
  explicit Trainer(double cores, std::function<bool()> must_yield = [] { return false; });
  ~Trainer() { Stop(); }

  // `price` is as JobPrice gives it.
  void Request(JobCost cost, double price, std::unique_ptr<TrainingRequest> request);
  // Abandons the jobs that run and those that wait.
  void Stop();
  void AddCounts(EngineCounters& counters) const;

 private:
  using Clock = std::chrono::steady_clock;
  using Duration = std::chrono::nanoseconds;

  struct Ticket {
    JobCost cost = JobCost::kCheap;
    bool first_models = false;
    std::unique_ptr<TrainingRequest> request;
  };

  struct Queue {
    std::multimap<double, Ticket> tickets;  // By place.
    double served_place = 0;
  };

  // One thread's accounts.
  struct Meter {
    Duration charged{};       // Its processor time up to the last charge.
    Duration cheap_credit{};  // What cheap jobs may yet use before a costly one has a turn.
    Clock::time_point slice_end;
    bool yielding = false;
  };

  void RunThread();
  void Run(const Ticket& ticket, Meter& meter);
  void Charge(const Ticket& ticket, Meter& meter);
  void Rest(Duration used, Meter& meter);
  void GiveWayToCheapJobs(Meter& meter);
  Ticket Pop(JobCost cost);
  bool Waiting(JobCost cost) const { return !queues_[static_cast<size_t>(cost)].tickets.empty(); }

  const double share_;  // Of each thread's time.
  const std::function<bool()> must_yield_;

  mutable std::mutex mutex_;
  std::condition_variable requested_;
  std::condition_variable stop_asked_;
  std::array<Queue, 2> queues_;  // By JobCost.
  int idle_threads_ = 0;

  std::atomic<bool> stopping_ = false;
  std::atomic<uint64_t> running_ = 0;
  std::array<std::atomic<uint64_t>, 2> finished_ = {};
  std::atomic<uint64_t> used_ns_ = 0;
  std::atomic<uint64_t> yields_ = 0;

  std::vector<std::thread> threads_;
};

}  // namespace takens
