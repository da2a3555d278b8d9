#pragma once

#include <map>

#include "kafka/state_batch.h"

namespace takens {

// The latest value of each key, which is the same however far compaction has got.
class StateImage {
 public:
  struct Checkpoint {
    CheckpointHead head;
    Snapshot snapshot;
    bool models_damaged = false;
  };

  void Apply(std::string_view key, std::optional<std::string_view> value);

  // Empty if there is none, or it is damaged. Throws NewerState.
  std::optional<Marker> ReadMarker() const;
  std::vector<std::string> Streams() const;
  // Removes a stream's checkpoint, if it is complete and its series is sound. Throws NewerState.
  std::optional<Checkpoint> Take(const std::string& stream);
  // Tombstones for the heads and chunks that have not been taken.
  StateBatch DeleteRest() const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace takens
