#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

namespace takens {

// Limits one kind of log line to a burst of five, and then one every ten seconds. Safe between threads.
class LogThrottle {
 public:
  using Clock = std::chrono::steady_clock;

  // Empty if the line must be held back. Otherwise, what to append to it: how many were, if any.
  std::optional<std::string> Admit(Clock::time_point now = Clock::now());

 private:
  std::mutex mutex_;
  Clock::time_point paid_until_ = Clock::time_point::min();
  uint64_t held_back_ = 0;
};

}  // namespace takens
