#pragma once

#include <cstdint>
#include <functional>

namespace takens {

// Cheap jobs take milliseconds to tenths of a second and make a stream useful. Costly ones take
// seconds and refine it. A stream has at most one of each out at a time.
enum class JobCost : uint8_t { kCheap, kCostly };

// A fit over a snapshot of one stream's history. It shares nothing mutable with the stream, so any
// thread may run it, and its result depends only on the snapshot.
class TrainingJob {
 public:
  virtual ~TrainingJob() = default;

  virtual JobCost cost() const = 0;

  // Calls `proceed` between slices of some milliseconds' work. The callback may block, or run another
  // job. Once it returns false, Run returns promptly and the job must be discarded.
  virtual void Run(const std::function<bool()>& proceed) = 0;
};

}  // namespace takens
