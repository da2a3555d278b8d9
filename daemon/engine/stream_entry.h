#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/engine_clock.h"
#include "engine/first_input.h"
#include "engine/report.h"
#include "stream/stream.h"

namespace takens {

inline constexpr int64_t kNeverNs = INT64_MAX;

struct Command;

// One stream and the engine's notes about it, grouped by who may touch them.
struct StreamEntry {
  enum class Phase : uint8_t { kCold, kFirstTraining, kWarm };

  // Its commands in the shard's backlog.
  struct Queue {
    Command* first = nullptr;
    Command* last = nullptr;
    size_t length = 0;
    size_t catching_up = 0;  // The first so many, of which only the last is not superseded.
    StreamEntry* next_to_run = nullptr;
  };

  StreamEntry(std::string_view name, size_t shard) : name(name), shard(shard) {}

  const std::string name;
  const size_t shard;

  // The directory's, under the intake's lock.
  uint64_t queued_commands = 0;  // Ever.
  uint64_t queued_position = 0;
  uint64_t times_heard = 0;  // Since its last reset.
  EngineClock::TimePoint first_heard;
  EngineClock::TimePoint last_heard;
  std::optional<size_t> candidate_index;

  // The shard's.
  Queue queue;
  // Between commands it has one of these, or neither before its first and once dropped or abandoned.
  std::optional<Stream> stream;
  std::optional<FirstInput> first_input;
  uint64_t position = 0;
  uint64_t receipt = 0;
  std::optional<BackfillProgress> backfill;
  bool forecast_owed = false;            // One fell due in a superseded command, and no newer one has yet.
  std::array<bool, 2> job_waiting = {};  // By JobCost.
  int jobs = 0;                          // Waiting or running.

  // Written by the shard, for any thread to read.
  std::atomic<uint64_t> applied_commands = 0;
  std::atomic<Phase> phase = Phase::kCold;
  std::atomic<int64_t> next_tick_ns = kNeverNs;
  std::atomic<uint32_t> generation = 0;  // Rises when the stream starts afresh, which voids its jobs.
};

}  // namespace takens
