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
  std::string series;     // A Stream or a FirstInput, and SnapshotNotes.
  std::string models;     // Stream::SaveModels. If empty, the stream retrains.
  // For Import: so many more numbers of `sequence` may have been used, by forecasts that no replay repeats.
  uint64_t skipped_forecasts = 0;

  size_t bytes() const { return series.size() + models.size(); }
  RecordKey key() const { return {stream, position}; }
  // Puts each part in an envelope of its own, for a store.
  void Seal() {
    for (std::string* part : {&series, &models}) *part = takens::Seal(std::move(*part), key());
  }
};

// What the engine itself saves with a stream. Fields 1 and 2 are the stream's.
struct SnapshotNotes {
  std::optional<uint64_t> forgotten_sequence;  // If set, there is no stream.
  int64_t heard_ns = 0;                        // On the SilenceClock.
  bool asleep = false;

  void Transfer(Archive& archive) { archive(3, forgotten_sequence)(4, heard_ns)(5, asleep); }
};

// Empty if the stream is not in memory at present.
std::optional<Snapshot> TakeSnapshot(const StreamEntry& entry, bool asleep = false);
// Quick. Damage is left for LoadSnapshot to find.
SnapshotNotes ReadNotes(const Snapshot& snapshot);
// Throws DamagedState, and then `entry` has its stream only if the damage was to the models.
void LoadSnapshot(const Snapshot& snapshot, Training training, StreamEntry& entry);

}  // namespace takens
