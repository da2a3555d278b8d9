#pragma once

#include <vector>

#include "engine/stream_entry.h"

namespace takens {

// Some of the streams, to draw from at random. Each keeps its own place, so every operation is immediate.
class EntrySet {
 public:
  explicit EntrySet(std::optional<size_t> StreamEntry::* place) : place_(place) {}

  void Add(StreamEntry& entry) {
    if (entry.*place_) return;
    entry.*place_ = entries_.size();
    entries_.push_back(&entry);
  }

  void Remove(StreamEntry& entry) {
    if (!(entry.*place_)) return;
    StreamEntry* last = entries_.back();
    entries_[*(entry.*place_)] = last;
    last->*place_ = entry.*place_;
    entries_.pop_back();
    (entry.*place_).reset();
  }

  bool empty() const { return entries_.empty(); }
  // The index goes round.
  StreamEntry& operator[](size_t index) const { return *entries_[index % entries_.size()]; }

 private:
  std::optional<size_t> StreamEntry::* place_;
  std::vector<StreamEntry*> entries_;
};

}  // namespace takens
