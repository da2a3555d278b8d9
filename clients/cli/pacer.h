#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>

namespace takens::cli {

// Holds each message back until its time under --rate.
class Pacer {
 public:
  explicit Pacer(std::optional<double> rate) : rate_(rate) {}

  void Await(size_t samples) {
    if (!rate_) return;
    // After a stall, go on at the rate and not in a burst.
    due_ = std::max(due_, Clock::now() - std::chrono::milliseconds(100));
    std::this_thread::sleep_until(due_);
    due_ += std::chrono::duration_cast<Clock::duration>(
        std::chrono::duration<double>(std::min(samples / *rate_, 1e9)));
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::optional<double> rate_;
  Clock::time_point due_ = Clock::now();
};

}  // namespace takens::cli
