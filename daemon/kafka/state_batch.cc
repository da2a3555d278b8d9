#include "kafka/state_batch.h"

namespace takens {

void StateBatch::PutMarker(const Marker& marker) {
  // The version comes first, where every release looks for it.
  Add({std::string(kMarkerKey), char{kStateFormatVersion} + Seal(Archive::Save(marker), {kMarkerKey})});
}

CheckpointHead StateBatch::PutChunks(Snapshot snapshot, size_t chunk_bytes) {
  snapshot.Seal();
  CheckpointHead head{.position = snapshot.position, .series_bytes = snapshot.series.size()};
  const std::string bytes = std::move(snapshot.series) + snapshot.models;
  for (size_t at = 0; at < bytes.size(); at += chunk_bytes) {
    Add({ChunkKey(snapshot.stream, head.chunks++), bytes.substr(at, chunk_bytes)});
  }
  return head;
}

void StateBatch::PutHead(std::string_view stream, const CheckpointHead& head) {
  Add({HeadKey(stream), Seal(Archive::Save(head), {stream})});
}

void StateBatch::DeleteChunks(std::string_view stream, uint32_t begin, uint32_t end) {
  for (uint32_t index = begin; index < end; ++index) Add({ChunkKey(stream, index)});
}

void StateBatch::DeleteCheckpoint(std::string_view stream, const CheckpointHead& head) {
  Add({HeadKey(stream)});
  DeleteChunks(stream, 0, head.chunks);
}

void StateBatch::Add(StateRecord record) {
  bytes_ += record.key.size() + (record.value ? record.value->size() : 0);
  records_.push_back(std::move(record));
}

void StateBatch::Append(StateBatch later) {
  for (StateRecord& record : later.records_) Add(std::move(record));
}

}  // namespace takens
