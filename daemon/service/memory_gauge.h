#pragma once

#include <chrono>
#include <optional>

#include "engine/options.h"
#include "service/cgroup.h"

namespace takens {

// Measures the process's memory, and finds its limit: the user's, within what the machine, the control group
// and the process's own resource limits allow. For one thread at a time.
class MemoryGauge {
 public:
  explicit MemoryGauge(std::optional<size_t> stated_bytes, Cgroup cgroup = Cgroup())
      : stated_bytes_(stated_bytes), cgroup_(std::move(cgroup)) {}

  MemoryState Read();

 private:
  const std::optional<size_t> stated_bytes_;
  const Cgroup cgroup_;
  double machine_bytes_ = 0;  // Or the control group's.
  std::chrono::steady_clock::time_point next_look_;
};

}  // namespace takens
