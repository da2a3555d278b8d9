#include "service/thread_plan.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <thread>

namespace takens {
namespace {

constexpr int kMostShards = 8;  // One thread reads all input, and cannot keep more of them busy.
constexpr size_t kBytesPerTrainer = size_t{128} << 20;  // A job at the default settings takes up to 8 MiB.

}  // namespace

int AllowedCores() {
  cpu_set_t cores;
  // It fails on a machine with more cores than the set has bits.
  if (sched_getaffinity(0, sizeof cores, &cores) == 0) return CPU_COUNT(&cores);
  return static_cast<int>(std::thread::hardware_concurrency());
}

ThreadPlan PlanThreads(int allowed_cores, std::optional<double> quota, size_t memory_bytes) {
  const double cores = std::min<double>(allowed_cores, quota.value_or(allowed_cores));
  // On a shared core, training yields by its priority. A quota knows none, and would stall serving too.
  const double least_training = cores < allowed_cores ? std::min(cores / 2, 1.0) : 1;
  const auto affordable =
      static_cast<double>(memory_bytes / kBytesPerTrainer);  // NOLINT(bugprone-integer-division)
  return {.threads = std::clamp(static_cast<int>(std::ceil(cores)), 1, kMostShards),
          .training_cores = std::max(least_training, std::min(cores - 1, affordable))};
}

}  // namespace takens
