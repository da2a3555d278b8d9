#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "archive/archive.h"
#include "forecast/outcomes.h"

namespace takens {

// Forecasts of single slots, which wait for their outcomes. An `Entry` has a `slot` and a Transfer.
template <class Entry>
class PendingSlots {
 public:
  // It is dropped if too many are waiting.
  void Add(const Entry& entry) {
    if (entries_.size() < kMostEntries)
      entries_.insert(std::ranges::lower_bound(entries_, entry.slot, std::greater(), &Entry::slot), entry);
  }

  // Takes out those whose slots have come, and calls score(entry, outcome) for each that had a reading.
  template <class Score>
  void TakeArrived(const Table& table, Score score) {
    for (; !entries_.empty() && entries_.back().slot < table.end; entries_.pop_back()) {
      if (const double outcome = Outcomes{table, entries_.back().slot}.at(0); !std::isnan(outcome))
        score(entries_.back(), outcome);
    }
  }

  void Clear() { entries_.clear(); }

  void Transfer(Archive& archive) {
    archive(1, entries_);
    archive.Require(std::ranges::is_sorted(entries_, std::greater(), &Entry::slot),
                    "the pending forecasts are out of order");
  }

 private:
  static constexpr size_t kMostEntries = 64;  // A bound on memory: under 3 KiB.

  std::vector<Entry> entries_;  // The earliest last.
};

}  // namespace takens
