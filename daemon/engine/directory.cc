#include "engine/directory.h"

#include <algorithm>

namespace takens {
namespace {

constexpr int kMaxProbes = 64;  // Bounds the work that a refused name costs.
constexpr int kQuietestOf = 8;  // The pick is then, on average, among the quietest ninth.
// A live sensor may miss a few samples, or stall for some seconds.
constexpr EngineClock::Duration kLeastSilence = std::chrono::seconds(5);
constexpr int kSilentIntervals = 4;

bool IsWarm(const StreamEntry& entry) {
  return entry.phase.load(std::memory_order_relaxed) == StreamEntry::Phase::kWarm;
}

}  // namespace

std::shared_ptr<StreamEntry> Directory::Find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second;
}

std::shared_ptr<StreamEntry> Directory::Add(std::string_view name) {
  // Each round deals one stream to each shard, from a random one on. Devices announce their sensors in a
  // fixed order, so a fixed start would give one shard all those of a costly kind.
  if (added_ % shards_ == 0) first_shard_ = random_();
  auto entry = std::make_shared<StreamEntry>(name, (first_shard_ + added_++) % shards_);
  entries_.emplace(entry->name, entry);
  candidates_.Add(*entry);
  return entry;
}

void Directory::Remove(StreamEntry& entry) {
  Move(entry, Residence::kForgotten);
  entries_.erase(entries_.find(entry.name));
}

void Directory::Move(StreamEntry& entry, Residence residence) {
  entry.residence = residence;
  const bool awake = residence == Residence::kAwake;
  const bool may_sleep = awake && entry.may_sleep;
  awake ? candidates_.Add(entry) : candidates_.Remove(entry);
  may_sleep ? may_sleep_.Add(entry) : may_sleep_.Remove(entry);
}

void Directory::NoteHeard(StreamEntry& entry, const Samples& samples, EngineClock::TimePoint now) {
  if (samples.reset) {
    entry.times_heard = 0;
    if (entry.residence == Residence::kAwake) candidates_.Add(entry);
  }
  if (samples.values.empty()) return;
  if (entry.times_heard++ == 0) entry.first_heard = now;
  entry.last_heard = now;
}

bool Directory::IsIdle(const StreamEntry& entry, EngineClock::TimePoint now) {
  if (entry.residence != Residence::kAwake || !entry.settled()) return false;
  const StreamEntry::Phase phase = entry.phase.load(std::memory_order_relaxed);
  if (phase == StreamEntry::Phase::kFirstTraining) return false;
  if (phase == StreamEntry::Phase::kWarm && !entry.may_sleep) return false;
  if (entry.times_heard <= 1)
    return phase == StreamEntry::Phase::kCold || now - entry.last_heard >= kLeastSilence;
  const auto interval = (entry.last_heard - entry.first_heard) / int64_t(entry.times_heard - 1);
  return now - entry.last_heard >= std::max(kLeastSilence, kSilentIntervals * interval);
}

// The search starts at random. Taking the longest silent would, with more sensors than room, evict each one
// just before its second sample, and none would ever warm up.
std::shared_ptr<StreamEntry> Directory::FindIdle(EngineClock::TimePoint now, bool keep_saved) {
  size_t index = random_();
  for (int probes = 0; probes < kMaxProbes && !candidates_.empty();) {
    StreamEntry& entry = candidates_[index];
    const bool kept = keep_saved && entry.restored && !entry.may_sleep;
    if (!kept && IsIdle(entry, now)) return Find(entry.name);
    if (entry.settled() && IsWarm(entry)) {
      candidates_.Remove(entry);
    } else {
      ++index;
      ++probes;
    }
  }
  return nullptr;
}

std::shared_ptr<StreamEntry> Directory::FindQuietest(const StreamEntry* except) {
  const StreamEntry* quietest = nullptr;
  const size_t first = random_();
  for (int i = 0; i < kQuietestOf && !may_sleep_.empty(); ++i) {
    const StreamEntry& entry = may_sleep_[first + i];
    if (&entry != except && (quietest == nullptr || entry.last_heard < quietest->last_heard))
      quietest = &entry;
  }
  return quietest == nullptr ? nullptr : Find(quietest->name);
}

}  // namespace takens
