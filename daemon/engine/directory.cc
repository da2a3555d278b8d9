#include "engine/directory.h"

#include <algorithm>

namespace takens {
namespace {

constexpr int kMaxProbes = 64;  // Bounds the work that a refused name costs.
// A live sensor may miss a few samples, or stall for some seconds.
constexpr EngineClock::Duration kLeastSilence = std::chrono::seconds(5);
constexpr int kSilentIntervals = 4;

bool IsIdle(const StreamEntry& entry, EngineClock::TimePoint now) {
  if (entry.times_heard <= 1) return true;
  const auto interval = (entry.last_heard - entry.first_heard) / int64_t(entry.times_heard - 1);
  return now - entry.last_heard >= std::max(kLeastSilence, kSilentIntervals * interval);
}

}  // namespace

std::shared_ptr<StreamEntry> Directory::Find(std::string_view name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : found->second;
}

std::shared_ptr<StreamEntry> Directory::Add(std::string_view name) {
  auto entry = std::make_shared<StreamEntry>(name, next_shard_++ % shards_);
  entries_.emplace(entry->name, entry);
  AddCandidate(*entry);
  return entry;
}

void Directory::Remove(StreamEntry& entry) {
  RemoveCandidate(entry);
  entries_.erase(entries_.find(entry.name));
}

void Directory::NoteHeard(StreamEntry& entry, const Samples& samples, EngineClock::TimePoint now) {
  if (samples.reset) {
    entry.times_heard = 0;
    AddCandidate(entry);
  }
  if (samples.values.empty()) return;
  if (entry.times_heard++ == 0) entry.first_heard = now;
  entry.last_heard = now;
}

// The search starts at random. Taking the longest silent would, with more sensors than room, evict each one
// just before its second sample, and none would ever warm up.
std::shared_ptr<StreamEntry> Directory::FindIdle(EngineClock::TimePoint now) {
  size_t index = random_();
  for (int probes = 0; probes < kMaxProbes && !candidates_.empty();) {
    index %= candidates_.size();
    StreamEntry& entry = *candidates_[index];
    if (entry.applied_commands.load(std::memory_order_acquire) == entry.queued_commands) {
      const StreamEntry::Phase phase = entry.phase.load(std::memory_order_relaxed);
      if (phase == StreamEntry::Phase::kCold && IsIdle(entry, now)) return Find(entry.name);
      if (phase == StreamEntry::Phase::kWarm) {
        RemoveCandidate(entry);
        continue;
      }
    }
    ++index;
    ++probes;
  }
  return nullptr;
}

void Directory::AddCandidate(StreamEntry& entry) {
  if (entry.candidate_index) return;
  entry.candidate_index = candidates_.size();
  candidates_.push_back(&entry);
}

void Directory::RemoveCandidate(StreamEntry& entry) {
  if (!entry.candidate_index) return;
  StreamEntry* last = candidates_.back();
  candidates_[*entry.candidate_index] = last;
  last->candidate_index = entry.candidate_index;
  candidates_.pop_back();
  entry.candidate_index.reset();
}

}  // namespace takens
