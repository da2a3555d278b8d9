#pragma once

#include <memory>
#include <random>
#include <string_view>
#include <unordered_map>

#include "engine/entry_set.h"

namespace takens {

// The streams by name, and the rules for which of them gives way at a limit. Not thread-safe.
class Directory {
 public:
  explicit Directory(size_t shards) : shards_(shards) {}

  // Null if there is none.
  std::shared_ptr<StreamEntry> Find(std::string_view name) const;
  std::shared_ptr<StreamEntry> Add(std::string_view name);
  void Remove(StreamEntry& entry);
  // Call too when `may_sleep` has changed.
  void Move(StreamEntry& entry, Residence residence);
  void NoteHeard(StreamEntry& entry, const Samples& samples, EngineClock::TimePoint now);

  // Whether it is awake, has nothing queued, and has been silent for 5 s and for four times its usual
  // interval. One that never warmed up is idle too if it was heard only once, and one that has only if it may
  // sleep.
  static bool IsIdle(const StreamEntry& entry, EngineClock::TimePoint now);
  // FindIdle passes over a warm stream until it is offered.
  void Offer(StreamEntry& entry) { candidates_.Add(entry); }
  // Null if a bounded search finds none. With `keep_saved`, none that was restored and cannot sleep.
  std::shared_ptr<StreamEntry> FindIdle(EngineClock::TimePoint now, bool keep_saved = false);
  // The longest silent of a few that may sleep, or null.
  std::shared_ptr<StreamEntry> FindQuietest(const StreamEntry* except);

  size_t size() const { return entries_.size(); }

  template <class Visitor>
  void ForEach(Visitor visit) const {
    for (const auto& [name, entry] : entries_) visit(entry);
  }

 private:
  size_t shards_;
  size_t added_ = 0;
  size_t first_shard_ = 0;  // Of the present round.
  std::unordered_map<std::string_view, std::shared_ptr<StreamEntry>> entries_;
  EntrySet candidates_{&StreamEntry::candidate_index};  // Awake, and not found to be warm and live.
  EntrySet may_sleep_{&StreamEntry::may_sleep_index};   // Of those awake.
  std::minstd_rand random_;
};

}  // namespace takens
