#include "service/resource_problems.h"

#include <fmt/format.h>

#include "takens/v1/takens.pb.h"

namespace takens {
namespace {

// Nothing mends a loss, so it is shown for long enough that someone looks, and then makes way.
constexpr std::chrono::hours kDamageShownFor{24};
constexpr int kMibShift = 20;

}  // namespace

void ResourceProblems::Describe(const EngineCounters& engine, const Damage& found, v1::DaemonStatus& status,
                                Clock::time_point now) {
  if (engine.short_of_memory) {
    status.add_problems(fmt::format(
        "memory is short, so new streams may be refused and others served from disk: {} of {} MiB are in "
        "use, the limit leaves {} for streams, and those admitted need {} to grow and train; raise "
        "--max-memory, shorten --history, or forget streams",
        engine.memory_bytes >> kMibShift, engine.memory_limit_bytes >> kMibShift,
        engine.memory_share_bytes >> kMibShift, engine.memory_needed_bytes >> kMibShift));
  }

  const uint64_t streams = (*status.mutable_counters())["damaged_streams"] =
      engine.damaged_streams + found.streams;
  const uint64_t damage = streams + found.records + (found.in_pages ? 1 : 0);
  const std::lock_guard lock(mutex_);
  if (damage > damage_seen_) {
    damage_seen_ = damage;
    damage_shown_until_ = now + kDamageShownFor;
  }
  if (now >= damage_shown_until_) return;
  status.add_problems(
      fmt::format("saved state was damaged: {}; the log says more, and the disk may be failing",
                  streams == 0   ? "recent samples may be lost"
                  : streams == 1 ? "1 stream lost its history or models"
                                 : fmt::format("{} streams lost their history or models", streams)));
}

}  // namespace takens
