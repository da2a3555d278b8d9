#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "engine/counters.h"
#include "engine/engine_clock.h"
#include "forecast/training_job.h"

namespace takens {

// The low-priority pool that runs training jobs.
//
// Cheap jobs go first, and interrupt a costly one between its slices. So that none starves, a costly job that
// needs the time gets an eighth of it, or a sixtieth while streams wait for their first models.
//
// Each cost has a self-clocked fair queue: a request's finish tag is its price beyond the tag of the latest
// one served. So low prices go first, and every request's turn comes.
class Trainer {
 public:
  struct Assignment {
    std::shared_ptr<TrainingJob> job;  // Null if none is due any more.
    std::function<bool()> wanted;      // Asked between slices.
    // Always follows. It gets null if there was no job, or it was abandoned.
    std::function<void(const std::shared_ptr<TrainingJob>&)> finish;
  };

  // It holds no history, so a long queue is small and never out of date.
  struct Request {
    JobCost cost = JobCost::kCheap;
    double price = 0;                  // As JobPrice gives it.
    std::function<Assignment()> take;  // Makes the job, once a thread is ready for it.
  };

  // Uses at most `cores`, which is positive and may be a fraction, and an eighth of that while `must_yield`.
  Trainer(double cores, EngineClock& clock, std::function<bool()> must_yield);
  ~Trainer() { Stop(); }

  void Enqueue(Request request);
  // Abandons the jobs that run and those that wait.
  void RequestStop() { stop_.request_stop(); }
  // Waits for them to end, too.
  void Stop();
  void AddCounts(EngineCounters& counters) const;

 private:
  using Duration = EngineClock::Duration;

  struct Queue {
    std::multimap<double, Request> requests;  // By finish tag.
    double served_tag = 0;
    std::atomic<uint64_t> finished = 0;
  };

  // Of one thread.
  struct Usage {
    Duration charged{};       // Its processor time up to the last charge.
    Duration cheap_credit{};  // What cheap jobs may yet use before a costly one has a turn.
    EngineClock::TimePoint slice_end;
    bool yielding = false;
  };

  void RunThread();
  // Needs the lock, and lets go of it meanwhile.
  void RunNext(Queue& queue, Usage& usage, std::unique_lock<std::mutex>& lock);
  // Accounts for the time used since the last charge, and rests for as long as the budget demands.
  void Charge(const Request& request, Usage& usage);
  void GiveWayToCheapJobs(Usage& usage);

  const double share_;  // Of each thread's time.
  EngineClock& clock_;
  const std::function<bool()> must_yield_;

  mutable std::mutex mutex_;
  std::condition_variable_any requested_;
  Queue cheap_;
  Queue costly_;
  int idle_threads_ = 0;

  std::atomic<uint64_t> running_ = 0;
  std::atomic<uint64_t> used_ns_ = 0;
  std::atomic<uint64_t> yields_ = 0;
  std::stop_source stop_;
  std::vector<std::jthread> threads_;
};

}  // namespace takens
