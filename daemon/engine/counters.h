#pragma once

#include <array>
#include <cstdint>

namespace takens {

// The upper ends of the latency histogram's buckets.
inline constexpr auto kLatencyBoundsNs =
    std::to_array<int64_t>({25'000, 50'000, 100'000, 250'000, 500'000, 1'000'000, 2'500'000, 5'000'000,
                            10'000'000, 25'000'000, 100'000'000, 250'000'000, 1'000'000'000, 10'000'000'000});

// Why a stream keeps an admitted sample out of its history, and a count for each cause.
inline constexpr std::array kUnusedCauses = {"missing", "duplicate", "stray_time", "glitch"};
using UnusedSamples = std::array<uint64_t, kUnusedCauses.size()>;

struct EngineCounters {
  // At present.
  uint64_t streams = 0;  // Those that sleep included.
  uint64_t sleeping_streams = 0;
  uint64_t memory_bytes = 0;
  uint64_t memory_limit_bytes = 0;
  uint64_t memory_reserved_bytes = 0;  // For the streams to grow into.
  uint64_t memory_needed_bytes = 0;    // The same, with their training.
  uint64_t memory_share_bytes = 0;     // What the limit leaves for that.
  bool short_of_memory = false;        // Now or lately.
  uint64_t queued_inputs = 0;
  uint64_t waiting_jobs = 0;
  uint64_t running_jobs = 0;

  // Since the start.
  uint64_t samples = 0;  // Admitted, backfill included.
  uint64_t forecasts = 0;
  uint64_t events = 0;
  uint64_t malformed_inputs = 0;   // Refused for their name or their times.
  uint64_t over_limit_inputs = 0;  // Refused at the limit of streams or of memory.
  uint64_t refused_samples = 0;    // In either kind.
  uint64_t evicted_streams = 0;
  uint64_t forgotten_streams = 0;  // For their silence.
  uint64_t damaged_streams = 0;
  uint64_t cheap_jobs = 0;  // Finished, as are these:
  uint64_t costly_jobs = 0;
  uint64_t training_ms = 0;  // Processor time of the training pool.

  // The steps of overload, in order.
  uint64_t training_yields = 0;    // Times that training slowed down because a shard was behind.
  uint64_t skipped_forecasts = 0;  // Left out for a newer one of their stream.
  uint64_t input_waits = 0;        // Times that Flush slowed the senders down.

  // Forecasts by the time from their input's arrival to their publication. The last bucket has no upper end.
  std::array<uint64_t, kLatencyBoundsNs.size() + 1> latencies = {};
  uint64_t latency_sum_ns = 0;
  UnusedSamples unused_samples = {};

  // Calls visit(name, count) for each single count.
  template <class Visitor>
  void ForEach(Visitor visit) const {
    visit("streams", streams);
    visit("sleeping_streams", sleeping_streams);
    visit("memory_bytes", memory_bytes);
    visit("memory_limit_bytes", memory_limit_bytes);
    visit("memory_reserved_bytes", memory_reserved_bytes);
    visit("queued_inputs", queued_inputs);
    visit("waiting_jobs", waiting_jobs);
    visit("running_jobs", running_jobs);
    visit("samples", samples);
    visit("forecasts", forecasts);
    visit("events", events);
    visit("malformed_inputs", malformed_inputs);
    visit("over_limit_inputs", over_limit_inputs);
    visit("refused_samples", refused_samples);
    visit("evicted_streams", evicted_streams);
    visit("forgotten_streams", forgotten_streams);
    visit("damaged_streams", damaged_streams);
    visit("training_yields", training_yields);
    visit("skipped_forecasts", skipped_forecasts);
    visit("input_waits", input_waits);
    visit("cheap_jobs", cheap_jobs);
    visit("costly_jobs", costly_jobs);
    visit("training_ms", training_ms);
  }
};

}  // namespace takens
