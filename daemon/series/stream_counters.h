#pragma once

#include <cstdint>

#include "archive/archive.h"

namespace takens {

// What has happened to a stream's input since its last reset.
struct StreamCounters {
  uint64_t samples = 0;         // All that arrived live.
  uint64_t missing_values = 0;  // NaN, infinite, huge, or a missing-value code.
  uint64_t duplicates = 0;      // For a slot that already had its reading.
  uint64_t late = 0;            // Out of order, and put in their slots.
  uint64_t stray_times = 0;     // Stamped far from their neighbours.
  uint64_t restamped = 0;       // Given the times that their order implies, in place of wrong ones.
  uint64_t clock_jumps = 0;
  uint64_t rate_changes = 0;
  uint64_t empty_slots = 0;  // Closed with no reading.
  uint64_t glitches = 0;     // Wild readings kept out of the history.
  uint64_t counter_resets = 0;
  uint64_t anomalies = 0;
  uint64_t changes = 0;
  uint64_t backfilled = 0;

  // Calls visit(number, name, count) for each, with the number that it is saved under. `self` may be const.
  template <class Self, class Visitor>
  static void ForEach(Self& self, Visitor visit) {
    visit(1, "samples", self.samples);
    visit(2, "missing_values", self.missing_values);
    visit(3, "duplicates", self.duplicates);
    visit(4, "late", self.late);
    visit(5, "stray_times", self.stray_times);
    visit(6, "clock_jumps", self.clock_jumps);
    visit(7, "rate_changes", self.rate_changes);
    visit(8, "empty_slots", self.empty_slots);
    visit(9, "glitches", self.glitches);
    visit(10, "counter_resets", self.counter_resets);
    visit(11, "anomalies", self.anomalies);
    visit(12, "changes", self.changes);
    visit(13, "backfilled", self.backfilled);
    visit(14, "restamped", self.restamped);
  }

  void Transfer(Archive& archive) {
    ForEach(*this, [&](uint32_t number, const char* /*name*/, uint64_t& count) { archive(number, count); });
  }

  bool operator==(const StreamCounters&) const = default;
};

}  // namespace takens
