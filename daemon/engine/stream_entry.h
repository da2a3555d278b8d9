#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "engine/engine_clock.h"
#include "engine/first_input.h"
#include "engine/footprint.h"
#include "engine/report.h"
#include "engine/sleeper.h"
#include "engine/usage.h"
#include "stream/stream.h"

namespace takens {

inline constexpr int64_t kNeverNs = INT64_MAX;

struct Command;

// Where a stream is, once its queued commands are applied.
enum class Residence : uint8_t {
  kAwake,
  kAsleep,     // On the shelf, but still on the list.
  kForgotten,  // Off the list.
};

// One stream and the engine's notes about it, grouped by who may touch them.
struct StreamEntry {
  enum class Phase : uint8_t { kCold, kFirstTraining, kWarm };

  // Its commands in the shard's backlog.
  struct Queue {
    Command* first = nullptr;
    Command* last = nullptr;
    size_t length = 0;
    size_t catching_up = 0;  // The first so many, of which only the last is not superseded.
    size_t sleep_commands = 0;
    StreamEntry* next_to_run = nullptr;
  };

  StreamEntry(std::string_view name, size_t shard) : name(name), shard(shard) {}

  // Whether its shard has applied all that was queued. Needs the intake's lock.
  bool settled() const { return applied_commands.load(std::memory_order_acquire) == queued_commands; }

  const std::string name;
  const size_t shard;

  // Under the intake's lock.
  uint64_t queued_commands = 0;  // Ever.
  uint64_t queued_position = 0;
  uint64_t times_heard = 0;  // Since its last reset.
  EngineClock::TimePoint first_heard;
  EngineClock::TimePoint last_heard;  // Or restored.
  std::atomic<int64_t> heard_ns = 0;  // The same on the SilenceClock. The shard saves it.
  Residence residence = Residence::kAwake;
  bool may_sleep = false;
  bool restored = false;    // It began before this run.
  bool heard_live = false;  // In this run.
  uint32_t times_slept = 0;
  std::optional<size_t> candidate_index;
  std::optional<size_t> may_sleep_index;
  Footprint footprint;
  Usage usage;

  // The shard's.
  Queue queue;
  // Between commands it has one of these, or none before its first and once dropped or abandoned.
  std::optional<Stream> stream;
  std::optional<FirstInput> first_input;
  std::unique_ptr<Sleeper> sleeper;
  std::optional<uint64_t> forgotten_sequence;
  bool saved = false;  // The store has it just as it is.
  uint64_t position = 0;
  uint64_t receipt = 0;
  std::optional<BackfillProgress> backfill;
  bool forecast_owed = false;            // One fell due in a superseded command, and no newer one has yet.
  std::array<bool, 2> job_waiting = {};  // By JobCost.
  int jobs = 0;                          // Waiting or running.

  // Written by the shard, for any thread to read.
  std::atomic<uint64_t> applied_commands = 0;
  std::atomic<Phase> phase = Phase::kCold;
  std::atomic<bool> training = false;
  std::atomic<uint64_t> sequence = 0;
  std::atomic<size_t> history_steps = 0;
  std::atomic<size_t> unforeseen_bytes = 0;
  std::atomic<size_t> history_capacity = 0;  // 0 until it is known.
  std::atomic<size_t> snapshot_bytes = 0;
  std::atomic<int64_t> next_tick_ns = kNeverNs;
  std::atomic<uint32_t> generation = 0;  // Rises when the stream starts afresh, which voids its jobs.
};

}  // namespace takens
