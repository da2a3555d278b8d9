#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "engine/snapshot.h"
#include "store/journal_page.h"
#include "store/state_file.h"

namespace takens::bench {

// In order of name.
inline std::vector<Snapshot> ReadSavedStreams(const char* path) {
  std::vector<Snapshot> streams;
  StateFile(path).ReadCheckpoints([&](const CheckpointRow& row) {
    streams.push_back({std::string(row.key.name), row.key.position,
                       std::string(Unseal(row.series, row.key).value()),
                       std::string(Unseal(row.models, row.key).value())});
    return true;
  });
  if (streams.empty()) throw std::runtime_error("there are no saved streams");
  std::ranges::sort(streams, {}, &Snapshot::stream);
  return streams;
}

}  // namespace takens::bench
