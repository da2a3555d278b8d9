#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include "engine/first_input.h"
#include "engine/report.h"
#include "stream/stream.h"

namespace takens {

inline constexpr int64_t kNeverNs = std::numeric_limits<int64_t>::max();

struct Order;

enum class Standing : uint8_t { kCold, kColdInTraining, kWarm };

// One stream and the engine's notes about it, grouped by who may touch them.
struct Resident {
  // Its orders in the shard's backlog.
  struct Line {
    Order* first = nullptr;
    Order* last = nullptr;
    size_t length = 0;
    size_t catching_up = 0;  // The first so many, of which only the last is not superseded.
    Resident* next_in_rank = nullptr;
  };

  Resident(std::string_view name, size_t shard) : name(name), shard(shard) {}

  const std::string name;
  const size_t shard;

  // The directory's, under the engine's admission lock.
  uint64_t queued_orders = 0;  // Ever.
  uint64_t queued_position = 0;
  uint64_t times_heard = 0;  // Since its last reset.
  std::chrono::steady_clock::time_point first_heard;
  std::chrono::steady_clock::time_point last_heard;
  std::optional<size_t> candidate_index;

  // The shard's.
  Line line;
  // Between orders it has one of these, or neither before its first and once dropped or abandoned.
  std::optional<Stream> stream;
  std::optional<FirstInput> first_input;
  uint64_t position = 0;
  uint64_t receipt = 0;
  std::optional<BackfillProgress> backfill;
  bool forecast_owed = false;            // One fell due in a superseded order, and no newer one has yet.
  std::array<bool, 2> job_waiting = {};  // By JobCost.
  int jobs = 0;                          // Waiting or running.

  // Written by the shard, for any thread to read.
  std::atomic<uint64_t> applied_orders = 0;
  std::atomic<Standing> standing = Standing::kCold;
  std::atomic<int64_t> next_tick_ns = kNeverNs;
  std::atomic<uint32_t> life = 0;  // Rises when the stream starts afresh, which makes its jobs pointless.
};

}  // namespace takens
