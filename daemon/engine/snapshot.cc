#include "engine/snapshot.h"

#include "engine/stream_entry.h"

namespace takens {

std::optional<Snapshot> TakeSnapshot(const StreamEntry& entry, bool asleep) {
  if (!entry.stream && !entry.first_input && !entry.forgotten_sequence) return std::nullopt;
  const bool whole = entry.stream && !entry.first_input;
  const auto series = [&](Archive& archive) {
    auto& saved = const_cast<StreamEntry&>(entry);
    SnapshotNotes{entry.forgotten_sequence, entry.heard_ns, asleep}.Transfer(archive);
    whole ? archive(1, *saved.stream) : archive(2, saved.first_input);
  };
  return Snapshot{entry.name, entry.position, Archive::Save(series), whole ? entry.stream->SaveModels() : ""};
}

SnapshotNotes ReadNotes(const Snapshot& snapshot) try {
  SnapshotNotes notes;
  Archive::Load(snapshot.series, notes);
  return notes;
} catch (const DamagedState&) {
  return {};
}

void LoadSnapshot(const Snapshot& snapshot, Training training, StreamEntry& entry) {
  entry.position = snapshot.position;
  entry.stream.reset();
  entry.first_input.reset();
  entry.forgotten_sequence = ReadNotes(snapshot).forgotten_sequence;
  if (entry.forgotten_sequence) return;
  Archive::Load(snapshot.series, [&](Archive& archive) {
    if (archive.Has(1)) {
      Stream stream({}, training);
      archive(1, stream);
      entry.stream = std::move(stream);
    } else {
      archive.Require(archive.Has(2), "a record of an unknown kind");
      FirstInput first_input;
      archive(2, first_input);
      entry.first_input = std::move(first_input);
    }
  });
  if (entry.stream && !snapshot.models.empty()) entry.stream->LoadModels(snapshot.models);
}

}  // namespace takens
