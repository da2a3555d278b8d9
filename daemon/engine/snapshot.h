#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "archive/envelope.h"
#include "stream/stream.h"

namespace takens {

struct StreamEntry;

// A whole stream, as bytes.
struct Snapshot {
  std::string stream;
  uint64_t position = 0;  // Of the last input that it includes.
  std::string series;     // A Stream or a FirstInput.
  std::string models;     // Stream::SaveModels. If empty, the stream retrains.
  // For Import: so many more numbers of `sequence` may have been used, by forecasts that no replay repeats.
  uint64_t skipped_forecasts = 0;

  RecordKey key() const { return {stream, position}; }
  // Puts each part in an envelope of its own, for a store.
  void Seal() {
    for (std::string* part : {&series, &models}) *part = takens::Seal(std::move(*part), key());
  }
};

// Empty if the stream does not exist at present.
std::optional<Snapshot> TakeSnapshot(const StreamEntry& entry);
// Throws DamagedState, and then `entry` has its stream only if the damage was to the models.
void LoadSnapshot(const Snapshot& snapshot, Training training, StreamEntry& entry);

}  // namespace takens
