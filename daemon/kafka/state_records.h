#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "archive/archive.h"

// The records of one partition of the state topic. docs/scaling.md describes them.
namespace takens {

inline constexpr size_t kChunkBytes = 512 << 10;  // At most: half of what a topic takes by default.

inline constexpr std::string_view kMarkerKey = "marker";
inline constexpr std::string_view kHeadPrefix = "head/";
inline constexpr std::string_view kChunkPrefix = "chunk/";

inline std::string HeadKey(std::string_view stream) { return std::string(kHeadPrefix).append(stream); }
inline std::string ChunkKey(std::string_view stream, uint32_t index) {
  return (std::string(kChunkPrefix) + std::to_string(index) + '/').append(stream);
}

struct StateRecord {
  std::string key;
  std::optional<std::string> value;  // Without one, it is a tombstone.
};

// Where the partition's next owner takes up the input.
struct Marker {
  std::string group;
  std::string input_topic;
  int32_t partitions = 0;
  int64_t resume_offset = 0;     // Every record before it is in a checkpoint.
  int64_t published_offset = 0;  // The forecasts and events of every record before it have been delivered.

  void Transfer(Archive& archive) {
    archive(1, group)(2, input_topic)(3, partitions)(4, resume_offset)(5, published_offset);
    archive.Require(resume_offset >= 0 && published_offset >= 0, "a negative offset");
  }
  bool operator==(const Marker&) const = default;
};

// Says what the chunks of a stream's checkpoint hold.
struct CheckpointHead {
  uint64_t position = 0;  // Of the last input that it includes.
  uint64_t series_bytes = 0;
  uint32_t chunks = 0;
  uint64_t later_ticks = 0;  // The input topic does not tell of these, and each may have made a forecast.
  std::string sensor;        // Its record in the SensorRegister, if it has one.

  void Transfer(Archive& archive) {
    archive(1, position)(2, series_bytes)(3, chunks)(4, later_ticks)(40, sensor);
  }
};

}  // namespace takens
