#include "engine/tally.h"

#include <algorithm>

namespace takens {
namespace {

// With one writer, this needs no locked instruction.
void Raise(std::atomic<uint64_t>& total, uint64_t by) {
  total.store(total.load(std::memory_order_relaxed) + by, std::memory_order_relaxed);
}

}  // namespace

void Tally::NoteLatency(int64_t latency_ns) {
  latency_ns = std::max<int64_t>(latency_ns, 0);  // The wall clock may step back.
  Raise(latencies_[std::ranges::lower_bound(kLatencyBoundsNs, latency_ns) - kLatencyBoundsNs.begin()], 1);
  Raise(latency_sum_ns_, latency_ns);
}

void Tally::NoteUnused(const UnusedSamples& before, const UnusedSamples& after) {
  for (size_t i = 0; i < unused_.size(); ++i) {
    if (after[i] > before[i]) Raise(unused_[i], after[i] - before[i]);
  }
}

void Tally::AddCounts(EngineCounters& counters) const {
  for (size_t i = 0; i < latencies_.size(); ++i) counters.latencies[i] += latencies_[i];
  counters.latency_sum_ns += latency_sum_ns_;
  for (size_t i = 0; i < unused_.size(); ++i) counters.unused_samples[i] += unused_[i];
}

UnusedSamples UnusedOf(const StreamCounters& counters) {
  return {counters.missing_values, counters.duplicates, counters.stray_times, counters.glitches};
}

}  // namespace takens
