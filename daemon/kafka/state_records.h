#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "archive/archive.h"
#include "engine/snapshot.h"

// The records of one partition of the state topic. docs/scaling.md describes them.
namespace takens {

inline constexpr size_t kChunkBytes = 512 << 10;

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

  void Transfer(Archive& archive);
  bool operator==(const Marker&) const = default;
};

// Says what the chunks of a stream's checkpoint hold.
struct CheckpointHead {
  uint64_t position = 0;  // Of the last input that it includes.
  uint64_t series_bytes = 0;
  uint32_t chunks = 0;
  uint64_t later_ticks = 0;  // The input topic does not tell of these, and each may have made a forecast.

  void Transfer(Archive& archive) { archive(1, position)(2, series_bytes)(3, chunks)(4, later_ticks); }
};

// Records to be written in one transaction, in order.
class StateBatch {
 public:
  void PutMarker(const Marker& marker);
  // Returns the head that they need.
  CheckpointHead PutChunks(Snapshot snapshot);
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
