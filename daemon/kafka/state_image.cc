#include "kafka/state_image.h"

#include "format1/upgrade.h"

namespace takens {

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
  const auto version = static_cast<uint8_t>(found->second.front());
  CheckFormatVersion(version);
  std::string sealed = found->second.substr(1);
  if (version == 1) sealed = format1::UpgradeMarker(sealed, {kMarkerKey});
  Marker marker;
  return LoadSealed(sealed, {kMarkerKey}, marker) ? std::optional(marker) : std::nullopt;
}

std::vector<std::string> StateImage::Streams() const {
  std::vector<std::string> streams;
  for (const auto& [key, value] : values_) {
    if (key.starts_with(kHeadPrefix)) streams.push_back(key.substr(kHeadPrefix.size()));
  }
  return streams;
}

// Records of format 1 stay until their stream's next checkpoint, and a head may be rewritten before its
// chunks.
std::optional<StateImage::Checkpoint> StateImage::Take(const std::string& stream) {
  CheckpointHead head;
  const std::string& saved_head = values_.at(HeadKey(stream));
  if (!LoadSealed(saved_head, {stream}, head) &&
      !LoadSealed(format1::UpgradeHead(saved_head, {stream}), {stream}, head)) {
    return std::nullopt;
  }
  std::string joined;
  for (uint32_t index = 0; index < head.chunks; ++index) {
    const auto chunk = values_.find(ChunkKey(stream, index));
    if (chunk == values_.end()) return std::nullopt;
    joined += chunk->second;
  }
  if (head.series_bytes > joined.size()) return std::nullopt;

  const RecordKey key{stream, head.position};
  auto series = Unseal(std::string_view(joined).substr(0, head.series_bytes), key);
  auto models = Unseal(std::string_view(joined).substr(head.series_bytes), key);
  format1::Checkpoint upgraded;
  if (!series) {
    upgraded = format1::UpgradeChunks(joined, head.series_bytes, key);
    series = Unseal(upgraded.series, key);
    models = Unseal(upgraded.models, key);
  }
  if (!series) return std::nullopt;
  values_.erase(HeadKey(stream));
  for (uint32_t index = 0; index < head.chunks; ++index) values_.erase(ChunkKey(stream, index));
  return Checkpoint{
      head,
      {stream, head.position, std::string(*series), std::string(models.value_or("")), head.later_ticks},
      !models};
}

StateBatch StateImage::DeleteRest() const {
  StateBatch batch;
  for (const auto& [key, value] : values_) {
    if (key.starts_with(kHeadPrefix) || key.starts_with(kChunkPrefix)) batch.Add({key});
  }
  return batch;
}

}  // namespace takens
