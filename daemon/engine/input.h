#pragma once

#include <cstdint>
#include <string_view>

#include "stream/samples.h"

namespace takens {

// These numbers are part of the saved format.
enum class InputKind : uint8_t {
  kSamples = 0,   // With `reset` and no values, it empties the stream.
  kBackfill = 1,  // Answered by Sink::OnBackfill.
  kTick = 2,      // The time, in `arrival_ns`. The engine makes these itself.
  kDrop = 3,      // Removes the stream, `sequence` and all.
  kForget = 4,    // Always with `reset`. Takes the stream off the list, and keeps only its `sequence`.
};

// One thing that happens to one stream. It owns nothing: the engine copies what it needs.
struct Input {
  InputKind kind = InputKind::kSamples;
  std::string_view stream;
  Samples samples;
  // Its place in the journal. A stream skips an input at or before a position that it has already taken.
  // 0 for a new input, which the Recorder numbers.
  uint64_t position = 0;
  uint64_t backfill_id = 0;  // The same on each part of one backfill, so that their reports are summed.
  uint64_t receipt = 0;      // Other than 0, the stream's report shows it once this input is applied.

  // Other inputs are ignored unless their stream exists.
  bool starts_stream() const {
    return kind == InputKind::kBackfill || (kind == InputKind::kSamples && !samples.values.empty());
  }
};

}  // namespace takens
