#pragma once

#include <chrono>
#include <ctime>

namespace takens {

// Gives freed memory back to the system. Training and checkpoints free large blocks among the streams' own,
// and left to itself the allocator would keep more than the streams need.
class Heap {
 public:
  Heap();

  // Call every few seconds. Does nothing while the process is idle.
  void Tidy();

 private:
  std::clock_t processor_time_ = 0;  // At the last tidying.
  std::chrono::steady_clock::time_point not_before_;
};

}  // namespace takens
