#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "kafka/tenure.h"

namespace takens {

// One assigned partition, and the thread that keeps its streams: it takes the state over, opens the input,
// and commits every two seconds. After any failure it drops the streams and starts over from what was
// committed, just as a new owner would.
class Partition {
 public:
  using Clock = std::chrono::steady_clock;

  Partition(int number, PartitionServices& services);
  // Waits until the streams have been dropped.
  ~Partition() { Release(Clock::duration::zero()); }

  // Stops the input, and gives the last checkpoints this long. With no time, nothing more is written. Only
  // the first call counts.
  void Release(Clock::duration time);

  bool serving() const { return serving_; }
  std::string problem() const;

 private:
  void Run();
  void Serve();
  // Returns false, at once, if the partition is being released.
  bool Sleep(Clock::duration time);
  void SetProblem(const std::string& problem);

  const int number_;
  PartitionServices& services_;
  const Cancellation cancellation_;
  std::atomic<bool> serving_ = false;

  mutable std::mutex mutex_;
  std::condition_variable released_;
  std::optional<Clock::time_point> deadline_;
  std::string problem_;

  std::jthread thread_;  // Last, so that it ends first.
};

}  // namespace takens
