#include "kafka/state_records.h"

#include <fmt/format.h>

#include "kafka/context.h"
#include "store/records.h"

namespace takens {
namespace {

constexpr char kFormatVersion = 1;  // The marker's first byte.
constexpr std::string_view kMarkerKey = "marker";
constexpr std::string_view kHeadPrefix = "head/";
constexpr std::string_view kChunkPrefix = "chunk/";

std::string HeadKey(std::string_view stream) { return fmt::format("{}{}", kHeadPrefix, stream); }
std::string ChunkKey(std::string_view stream, uint32_t index) {
  return fmt::format("{}{}/{}", kChunkPrefix, index, stream);
}

template <class T>
std::string SaveSealed(const T& object, std::string_view key) {
  std::string bytes = Archive::Save(object);
  Seal(bytes, key, 0);
  return bytes;
}

template <class T>
std::optional<T> LoadSealed(std::string_view bytes, std::string_view key) {
  if (!Unseal(bytes, key, 0)) return std::nullopt;
  try {
    T object;
    Archive::Load(bytes, object);
    return object;
  } catch (const DamagedState&) {
    return std::nullopt;
  }
}

}  // namespace

void Marker::Transfer(Archive& archive) {
  archive(group, input_topic, partitions, resume_offset, published_offset);
  archive.Require(resume_offset >= 0 && published_offset >= 0, "a negative offset");
}

void StateBatch::PutMarker(const Marker& marker) {
  Add({std::string(kMarkerKey), kFormatVersion + SaveSealed(marker, kMarkerKey)});
}

CheckpointHead StateBatch::PutChunks(Snapshot snapshot) {
  CheckpointHead head{.position = snapshot.position, .series_bytes = snapshot.series.size()};
  std::string bytes = std::move(snapshot.series) + snapshot.models;
  Seal(bytes, snapshot.stream, snapshot.position);
  for (size_t at = 0; at < bytes.size(); at += kChunkBytes) {
    Add({ChunkKey(snapshot.stream, head.chunks++), bytes.substr(at, kChunkBytes)});
  }
  return head;
}

void StateBatch::PutHead(std::string_view stream, const CheckpointHead& head) {
  Add({HeadKey(stream), SaveSealed(head, stream)});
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

void StateImage::Apply(std::string_view key, std::optional<std::string_view> value) {
  if (value) {
    values_[std::string(key)] = *value;
  } else {
    values_.erase(std::string(key));
  }
}

std::optional<Marker> StateImage::ReadMarker() const {
  const auto found = values_.find(kMarkerKey);
  if (found == values_.end() || found->second.empty()) return std::nullopt;
  if (found->second.front() != kFormatVersion) {
    throw TopicMismatch(fmt::format("its state has format {}, and this takensd reads only format {}",
                                    static_cast<uint8_t>(found->second.front()), int{kFormatVersion}));
  }
  return LoadSealed<Marker>(std::string_view(found->second).substr(1), kMarkerKey);
}

std::vector<std::string> StateImage::Streams() const {
  std::vector<std::string> streams;
  for (const auto& [key, value] : values_) {
    if (key.starts_with(kHeadPrefix)) streams.push_back(key.substr(kHeadPrefix.size()));
  }
  return streams;
}

std::optional<StateImage::Checkpoint> StateImage::Take(const std::string& stream) {
  const auto head = LoadSealed<CheckpointHead>(values_.at(HeadKey(stream)), stream);
  if (!head) return std::nullopt;
  std::string joined;
  for (uint32_t index = 0; index < head->chunks; ++index) {
    const auto chunk = values_.find(ChunkKey(stream, index));
    if (chunk == values_.end()) return std::nullopt;
    joined += chunk->second;
  }
  std::string_view bytes = joined;
  if (!Unseal(bytes, stream, head->position) || head->series_bytes > bytes.size()) return std::nullopt;

  values_.erase(HeadKey(stream));
  for (uint32_t index = 0; index < head->chunks; ++index) values_.erase(ChunkKey(stream, index));
  return Checkpoint{*head,
                    {.stream = stream,
                     .position = head->position,
                     .series = std::string(bytes.substr(0, head->series_bytes)),
                     .models = std::string(bytes.substr(head->series_bytes)),
                     .skipped_forecasts = head->later_ticks}};
}

StateBatch StateImage::DeleteRest() const {
  StateBatch batch;
  for (const auto& [key, value] : values_) {
    if (key.starts_with(kHeadPrefix) || key.starts_with(kChunkPrefix)) batch.Add({key});
  }
  return batch;
}

}  // namespace takens
