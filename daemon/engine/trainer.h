#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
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

// The low-priority pool that runs training jobs, first come first served within each cost. Cheap jobs go
// first, and interrupt a costly one between its slices. So that none starves, they get at most seven eighths
// of a thread's time while a costly job needs it.
class Trainer {
 public:
  // Uses at most `cores`, which is positive and may be a fraction.
  explicit Trainer(double cores);
  ~Trainer() { Stop(); }

  void Request(JobCost cost, std::unique_ptr<TrainingRequest> request);
  // Abandons the jobs that run and those that wait.
  void Stop();
  void AddCounts(EngineCounters& counters) const;

 private:
  using Duration = std::chrono::nanoseconds;

  // One thread's accounts.
  struct Meter {
    Duration charged{};       // Its processor time up to the last charge.
    Duration cheap_credit{};  // What cheap jobs may yet use before a costly one has a turn.
  };

  void RunThread();
  void Run(JobCost cost, TrainingRequest& request, Meter& meter);
  void Charge(JobCost cost, Meter& meter);
  void GiveWayToCheapJobs(Meter& meter);
  std::unique_ptr<TrainingRequest> Pop(JobCost cost);
  bool Waiting(JobCost cost) const { return !queues_[static_cast<size_t>(cost)].empty(); }

  const double rest_ratio_;  // Time asleep for each unit of work.

  mutable std::mutex mutex_;
  std::condition_variable requested_;
  std::condition_variable stop_asked_;
  std::array<std::deque<std::unique_ptr<TrainingRequest>>, 2> queues_;  // By JobCost.
  int idle_threads_ = 0;

  std::atomic<bool> stopping_ = false;
  std::atomic<uint64_t> running_ = 0;
  std::array<std::atomic<uint64_t>, 2> finished_ = {};
  std::atomic<uint64_t> used_ns_ = 0;

  std::vector<std::thread> threads_;
};

}  // namespace takens
