#pragma once

#include <memory>
#include <random>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/stream_entry.h"

namespace takens {

// The streams by name, and the rule for which of them gives way at the stream limit. Not thread-safe.
class Directory {
 public:
  explicit Directory(size_t shards) : shards_(shards) {}

  // Null if there is none.
  std::shared_ptr<StreamEntry> Find(std::string_view name) const;
  std::shared_ptr<StreamEntry> Add(std::string_view name);
  void Remove(StreamEntry& entry);
  void NoteHeard(StreamEntry& entry, const Samples& samples, EngineClock::TimePoint now);

  // A stream that never warmed up, has nothing queued, and was either heard only once or has been silent for
  // 5 s and for four times its usual interval. Null if a bounded search finds none.
  std::shared_ptr<StreamEntry> FindIdle(EngineClock::TimePoint now);

  size_t size() const { return entries_.size(); }

  template <class Visitor>
  void ForEach(Visitor visit) const {
    for (const auto& [name, entry] : entries_) visit(entry);
  }

 private:
  void AddCandidate(StreamEntry& entry);
  void RemoveCandidate(StreamEntry& entry);

  size_t shards_;
  size_t next_shard_ = 0;
  std::unordered_map<std::string_view, std::shared_ptr<StreamEntry>> entries_;
  std::vector<StreamEntry*> candidates_;  // Those not yet found to be warm.
  std::minstd_rand random_;
};

}  // namespace takens
