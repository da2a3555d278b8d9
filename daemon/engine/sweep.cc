#include "engine/sweep.h"

#include <algorithm>

namespace takens {
namespace {

// Each sleep writes a checkpoint, so the wait doubles with each, up to about a day. A sensor that comes and
// goes then does not wear the disk.
constexpr EngineClock::Duration kSilenceBeforeSleep = std::chrono::minutes(1);
constexpr uint32_t kMostDoublings = 10;
// Time for a saved stream's sensor to be heard, and for an operator to see that a limit is too low.
constexpr std::chrono::hours kGraceAfterRestore{1};

// One that still waits to go stale, or to be trained, has something left to do.
bool HasFallenSilent(const StreamEntry& entry, int64_t now_ns) {
  return entry.next_tick_ns == kNeverNs && !entry.training.load(std::memory_order_relaxed) &&
         now_ns - entry.heard_ns >= kSilenceBeforeSleep.count() << std::min(entry.sleeps, kMostDoublings);
}

bool IsInGrace(const StreamEntry& entry, EngineClock::TimePoint now) {
  return entry.restored && entry.residence == Residence::kAsleep &&
         now - entry.last_heard < kGraceAfterRestore;
}

// The forgotten go first, and then the sleepers that have been silent longest for the readings that they
// hold.
void KeepLeastMissed(Sweep::Entries& dormant, size_t count, int64_t now_ns) {
  const auto rank = [now_ns](const std::shared_ptr<StreamEntry>& entry) {
    const auto silence = static_cast<double>(now_ns - entry->heard_ns + 1);
    const bool forgotten = entry->residence == Residence::kForgotten;
    return std::pair(forgotten,
                     forgotten ? silence : silence / static_cast<double>(entry->history_steps + 1));
  };
  // The ranks are taken once, since a shard may change them meanwhile.
  std::vector<std::pair<std::pair<bool, double>, std::shared_ptr<StreamEntry>>> ranked;
  ranked.reserve(dormant.size());
  for (auto& entry : dormant) ranked.emplace_back(rank(entry), std::move(entry));
  dormant.resize(std::min(count, dormant.size()));
  std::ranges::partial_sort(ranked, ranked.begin() + std::ssize(dormant), std::greater());
  for (size_t i = 0; i < dormant.size(); ++i) dormant[i] = std::move(ranked[i].second);
}

}  // namespace

Sweep SweepStreams(Directory& directory, Capacity& capacity, const SilenceClock& silence,
                   EngineClock::TimePoint now, size_t new_names) {
  Sweep sweep;
  const bool displace = new_names > 0 && capacity.too_many_dormant();
  capacity.BeginRecount();
  directory.ForEach([&](const std::shared_ptr<StreamEntry>& entry) {
    capacity.Count(*entry);
    if (entry->residence != Residence::kForgotten && silence.IsTimeToForget(entry->heard_ns)) {
      sweep.to_forget.push_back(entry);
    } else if (entry->residence != Residence::kAwake) {
      if (displace && !IsInGrace(*entry, now)) sweep.to_displace.push_back(entry);
    } else if (entry->may_sleep && Directory::IsIdle(*entry, now)) {
      directory.Offer(*entry);
      if (capacity.near_memory_limit() || HasFallenSilent(*entry, silence.now_ns()))
        sweep.to_sleep.push_back(entry);
    }
  });
  KeepLeastMissed(sweep.to_displace, new_names, silence.now_ns());
  return sweep;
}

}  // namespace takens
