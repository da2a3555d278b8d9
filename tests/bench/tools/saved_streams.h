#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "engine/snapshot.h"
#include "store/records.h"
#include "store/state_file.h"

namespace takens::bench {

// In order of name.
inline std::vector<Snapshot> ReadSavedStreams(const char* path) {
  std::vector<Snapshot> streams;
  StateFile(path).ReadCheckpoints([&](CheckpointRow row) {
    if (!Unseal(row.series, row.stream, row.position) || !Unseal(row.models, row.stream, row.position)) {
      throw std::runtime_error("a record is damaged");
    }
    streams.push_back(
        {std::string(row.stream), row.position, std::string(row.series), std::string(row.models)});
    return true;
  });
  if (streams.empty()) throw std::runtime_error("there are no saved streams");
  std::ranges::sort(streams, {}, &Snapshot::stream);
  return streams;
}

}  // namespace takens::bench
