#pragma once

#include <algorithm>
#include <atomic>

#include "engine/counters.h"

namespace takens {

// A shard's totals since the start, which no reset or eviction lowers. One thread at a time writes them, so
// they need no locked instruction, and any may read.
class ShardCounters {
 public:
  void Count(uint64_t EngineCounters::* counter) { Raise(totals_.*counter, 1); }

  void CountLatency(int64_t latency_ns) {
    latency_ns = std::max<int64_t>(latency_ns, 0);  // The wall clock may step back.
    Raise(
        totals_.latencies[std::ranges::lower_bound(kLatencyBoundsNs, latency_ns) - kLatencyBoundsNs.begin()],
        1);
    Raise(totals_.latency_sum_ns, latency_ns);
  }

  // Given a stream's counts on either side of an input.
  void CountUnused(const UnusedSamples& before, const UnusedSamples& after) {
    for (size_t i = 0; i < after.size(); ++i) {
      if (after[i] > before[i]) Raise(totals_.unused_samples[i], after[i] - before[i]);
    }
  }

  void AddTo(EngineCounters& sum) const {
    using C = EngineCounters;
    for (const auto counter :
         {&C::forecasts, &C::skipped_forecasts, &C::events, &C::damaged_streams, &C::latency_sum_ns}) {
      sum.*counter += Read(totals_.*counter);
    }
    for (size_t i = 0; i < sum.latencies.size(); ++i) sum.latencies[i] += Read(totals_.latencies[i]);
    for (size_t i = 0; i < kUnusedCauses.size(); ++i)
      sum.unused_samples[i] += Read(totals_.unused_samples[i]);
  }

 private:
  static uint64_t Read(uint64_t& total) { return std::atomic_ref(total).load(std::memory_order_relaxed); }
  static void Raise(uint64_t& total, uint64_t by) {
    std::atomic_ref(total).store(Read(total) + by, std::memory_order_relaxed);
  }

  mutable EngineCounters totals_;
};

}  // namespace takens
