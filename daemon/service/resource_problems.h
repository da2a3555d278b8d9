#pragma once

#include <chrono>
#include <mutex>
#include <optional>

#include "engine/counters.h"
#include "store/status.h"

namespace takens {

namespace v1 {
class DaemonStatus;
}

// Tells an operator of a shortage of memory and of damage to saved state. Any thread may use it.
class ResourceProblems {
 public:
  using Clock = std::chrono::steady_clock;

  // `found` is the damage that a store has found. `status` must have the counters already.
  void Describe(const EngineCounters& engine, const Damage& found, v1::DaemonStatus& status,
                Clock::time_point now = Clock::now());

 private:
  std::mutex mutex_;
  uint64_t damage_seen_ = 0;
  Clock::time_point damage_shown_until_;
};

}  // namespace takens
