#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "transport/wakeup.h"

namespace takens {

// Ends the process in time after SIGTERM or SIGINT, whatever its threads are doing, once that loses nothing.
// At some settings one step of a fit or a forecast takes minutes, and so may the check of a huge state.
// Make it after Signals.
class StopDeadline {
 public:
  StopDeadline();
  ~StopDeadline();

  // For a signal that has been taken, and so is no longer pending.
  void Start() { wakeup_.Raise(); }
  // Between these, the process has what an exit would lose.
  void Hold();
  // With a `failure`, an exit prints it, and has status 1.
  void Release(std::string failure = {});

 private:
  using Clock = std::chrono::steady_clock;

  void Run();

  Wakeup wakeup_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Clock::time_point> released_at_ = Clock::time_point();
  std::string failure_;
  bool ending_ = false;
  std::thread thread_;
};

}  // namespace takens
