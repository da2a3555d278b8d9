#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "stream/stream.h"

namespace takens {

struct StreamEntry;

// A whole stream, as bytes.
struct Snapshot {
  std::string stream;
  uint64_t position = 0;  // Of the last input that it includes.
  std::string series;     // Stream::SaveSeries or a FirstInput, and then a byte that says which.
  std::string models;     // Stream::SaveModels. If empty, the stream retrains.
  // For Import: so many more numbers of `sequence` may have been used, by forecasts that no replay repeats.
  uint64_t skipped_forecasts = 0;
};

// Empty if the stream does not exist at present.
std::optional<Snapshot> TakeSnapshot(const StreamEntry& entry);
// Throws DamagedState, and then `entry` has its stream only if the damage was to the models.
void LoadSnapshot(const Snapshot& snapshot, Training training, StreamEntry& entry);

}  // namespace takens
