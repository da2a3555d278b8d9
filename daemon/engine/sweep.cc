#include "engine/sweep.h"

#include <algorithm>
#include <tuple>

namespace takens {
namespace {

// Each sleep writes a checkpoint, so the wait doubles with each, up to about a day. A sensor that comes and
// goes then does not wear the disk.
constexpr EngineClock::Duration kSilenceBeforeSleep = std::chrono::minutes(1);
constexpr uint32_t kMostDoublings = 10;
// Time for a saved stream's sensor to be heard, and for an operator to see that a setting is wrong.
constexpr std::chrono::hours kGraceAfterRestore{1};

// One that still waits to go stale, or to be trained, has something left to do.
bool HasFallenSilent(const StreamEntry& entry, int64_t now_ns) {
  return entry.next_tick_ns == kNeverNs && !entry.training.load(std::memory_order_relaxed) &&
         now_ns - entry.heard_ns >= kSilenceBeforeSleep.count()
                                        << std::min(entry.times_slept, kMostDoublings);
}

bool IsInGrace(const StreamEntry& entry, EngineClock::TimePoint now) {
  return entry.restored && entry.residence != Residence::kForgotten &&
         now - entry.last_heard < kGraceAfterRestore;
}

bool IsToBeForgotten(const StreamEntry& entry, const SilenceClock& silence, EngineClock::TimePoint now) {
  if (entry.residence == Residence::kForgotten) return false;
  // Only a store with a shelf saves the setting, and so can tell that it is new.
  if (entry.may_sleep && silence.setting_is_new() && !entry.heard_live && IsInGrace(entry, now)) return false;
  return silence.IsTimeToForget(entry.heard_ns);
}

// The forgotten go first, and then sleepers with only a few readings, so that a flood of names displaces its
// own. Among equals, those go that have been silent longest for the readings that they hold.
void KeepLeastMissed(Sweep::Entries& dormant, size_t count, int64_t now_ns) {
  const auto rank = [now_ns](const std::shared_ptr<StreamEntry>& entry) {
    const auto silence = static_cast<double>(now_ns - entry->heard_ns + 1);
    const bool forgotten = entry->residence == Residence::kForgotten;
    const size_t steps = forgotten ? 0 : entry->history_steps.load();
    return std::tuple(forgotten, steps <= FirstInput::kMaxSteps, silence / static_cast<double>(steps + 1));
  };
  // The ranks are taken once, since a shard may change them meanwhile.
  std::vector<std::pair<std::tuple<bool, bool, double>, std::shared_ptr<StreamEntry>>> ranked;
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
    if (IsToBeForgotten(*entry, silence, now)) {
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
