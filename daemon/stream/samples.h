#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

namespace takens {

// Readings of one stream, in the order they arrived. Any value and any time is acceptable.
struct Samples {
  std::span<const double> values;
  std::span<const int64_t> times_ns;  // Unix times, one for each value. Empty means consecutive steps.
  bool reset = false;                 // Forget the stream first.
  std::optional<int64_t> arrival_ns;  // On the clock that Stream::Tick is given. Without it, never stale.
  // About this many more will come before a forecast is wanted. Outside lockstep they then cost as a batch.
  uint64_t followers = 0;
  // The next Add goes on with the same input, and until then only const methods may be called. If `followers`
  // counts the rest too, an input in slices gives exactly what it would give whole.
  bool partial = false;
};

// What became of the rows of a backfill. Each row is in exactly one count.
struct BackfillReport {
  uint64_t kept = 0;
  uint64_t too_old = 0;      // Before the span that the history keeps.
  uint64_t overlapping = 0;  // Where the stream has readings of its own, or after its latest.
  uint64_t unusable = 0;     // Missing values, glitches, repeated times, or all rows if refused.
  std::string refusal;       // Why no row could be placed, if so.

  uint64_t discarded() const { return too_old + overlapping + unusable; }
  bool operator==(const BackfillReport&) const = default;
};

}  // namespace takens
