#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "engine/counters.h"
#include "stream/status.h"

namespace takens {

// A shard's totals since the start, which no reset or eviction lowers. One thread at a time writes them, and
// any may read.
class Tally {
 public:
  void NoteLatency(int64_t latency_ns);
  // Given a stream's counts on either side of an input.
  void NoteUnused(const UnusedSamples& before, const UnusedSamples& after);
  void AddCounts(EngineCounters& counters) const;

 private:
  std::array<std::atomic<uint64_t>, kLatencyBoundsNs.size() + 1> latencies_ = {};
  std::atomic<uint64_t> latency_sum_ns_ = 0;
  std::array<std::atomic<uint64_t>, kUnusedCauses.size()> unused_ = {};
};

UnusedSamples UnusedOf(const StreamCounters& counters);

}  // namespace takens
