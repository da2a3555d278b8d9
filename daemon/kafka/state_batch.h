#pragma once

#include <vector>

#include "engine/snapshot.h"
#include "kafka/state_records.h"

namespace takens {

// Records to be written in one transaction, in order.
class StateBatch {
 public:
  void PutMarker(const Marker& marker);
  // Returns the head that they need.
  CheckpointHead PutChunks(Snapshot snapshot, size_t chunk_bytes = kChunkBytes);
  void PutHead(std::string_view stream, const CheckpointHead& head);
  void DeleteChunks(std::string_view stream, uint32_t begin, uint32_t end);
  void DeleteCheckpoint(std::string_view stream, const CheckpointHead& head);
  void Add(StateRecord record);
  void Append(StateBatch later);

  const std::vector<StateRecord>& records() const { return records_; }
  size_t bytes() const { return bytes_; }

 private:
  std::vector<StateRecord> records_;
  size_t bytes_ = 0;
};

}  // namespace takens
