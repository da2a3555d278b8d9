#pragma once

#include <cstddef>
#include <optional>

namespace takens {

// The defaults of --threads and --training-cores.
struct ThreadPlan {
  int threads = 1;
  double training_cores = 1;
};

// The cores that this process may run on.
int AllowedCores();

// `quota` is the control group's, in cores.
ThreadPlan PlanThreads(int allowed_cores, std::optional<double> quota, size_t memory_bytes);

}  // namespace takens
