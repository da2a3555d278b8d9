#pragma once

#include <optional>

#include "engine/shard_context.h"
#include "engine/shard_counters.h"

namespace takens {

// Moves a shard's streams between memory and their saved form, and reports what damage has cost them. Only
// the owner of the shard's strand may use it.
class Pager {
 public:
  Pager(ShardContext& context, ShardCounters& counters) : context_(context), counters_(counters) {}

  void Load(StreamEntry& entry, const Snapshot& snapshot);
  // Leaves a Sleeper in the place of the stream, which must be there.
  void PageOut(StreamEntry& entry, StreamReport report);
  // Loads a sleeper. The shelf keeps its copy until Release. Throws ShelfUnreadable, to be tried again,
  // until that has gone on for so long that it counts as damage.
  void PageIn(StreamEntry& entry);
  void Release(StreamEntry& entry);
  // Of any stream, awake or not. Empty if it cannot be read.
  std::optional<Snapshot> SnapshotOf(const StreamEntry& entry) const;
  // The stream of a sleeper, which sleeps on. Empty if it cannot be read, or is only a first input.
  std::optional<Stream> Peek(const StreamEntry& entry) const;

  // The stream now differs from its checkpoint in a way that no input tells.
  void NoteUnrecordedChange(StreamEntry& entry) const;

 private:
  std::optional<Shelf::Item> ReadToWake(StreamEntry& entry);
  void NoteDamage(StreamEntry& entry, const std::string& loss);

  ShardContext& context_;
  ShardCounters& counters_;
};

}  // namespace takens
