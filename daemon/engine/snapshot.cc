#include "engine/snapshot.h"

#include "engine/stream_entry.h"

namespace takens {

std::optional<Snapshot> TakeSnapshot(const StreamEntry& entry) {
  if (!entry.stream && !entry.first_input) return std::nullopt;
  const auto series = [&](Archive& archive) {
    auto& saved = const_cast<StreamEntry&>(entry);
    entry.first_input ? archive(2, *saved.first_input) : archive(1, *saved.stream);
  };
  return Snapshot{entry.name, entry.position, Archive::Save(series),
                  entry.first_input ? "" : entry.stream->SaveModels()};
}

void LoadSnapshot(const Snapshot& snapshot, Training training, StreamEntry& entry) {
  entry.position = snapshot.position;
  entry.stream.reset();
  entry.first_input.reset();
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
