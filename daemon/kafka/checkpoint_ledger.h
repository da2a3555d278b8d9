#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "engine/recorder.h"
#include "kafka/state_image.h"
#include "store/checkpoint_account.h"
#include "store/name_map.h"

namespace takens {

// Knows each stream's partition, and gathers what each partition's next transaction must hold. A stream that
// lags is overdue once an interval, at a phase of its own, so that the writes are even and no idle stream
// holds the resume point back. A new stream counts as changed.
//
// It takes a checkpoint for written as soon as it has it, since a partition whose commit fails starts over.
// Any thread may use it.
class CheckpointLedger final : public Recorder {
 public:
  using Clock = CheckpointAccount::Clock;

  enum class Verdict : uint8_t { kNewStream, kNewInput, kAlreadyApplied, kOtherPartition };

  struct Plan {
    std::vector<std::string> active;  // Have had input since the previous plan, or are due.
    std::vector<std::string> due;
  };

  explicit CheckpointLedger(Clock::duration interval);
  // Call it before any checkpoint.
  void LimitChunks(size_t bytes) { chunk_bytes_ = std::min(bytes, kChunkBytes); }

  Verdict Judge(int partition, const Input& input) const;
  // For an input that the engine has accepted.
  void NoteInput(int partition, const Input& input, Clock::time_point now);
  // Saves the stream's record in the SensorRegister with it.
  void NoteSensor(std::string_view stream, std::string_view record);
  // Returns false if another partition has the stream.
  bool NoteRestored(int partition, const StateImage::Checkpoint& checkpoint);

  // With `everything`, each stream that is not wholly in its checkpoint is due.
  Plan MakePlan(int partition, Clock::time_point now, bool everything);
  // Returns whether it was taken: the stream may have been evicted since.
  bool NoteCheckpoint(int partition, Snapshot snapshot, Clock::time_point now);
  // What has to be written, and the offset before which that leaves no input unsaved.
  std::pair<StateBatch, int64_t> TakeBatch(int partition, int64_t next_offset);

  std::vector<std::string> Streams(int partition);
  size_t CountStreams(int partition) const;
  // Once the engine has dropped the partition's streams.
  void Close(int partition);

  uint64_t Record(const Input& input) override;
  void NoteUnrecordedChange(std::string_view stream) override;
  void WaitForRoom() override {}

 private:
  struct Account : CheckpointAccount {
    int partition = 0;
    CheckpointHead head;         // It has no chunks until there is a checkpoint.
    uint64_t planned_ticks = 0;  // Those of its later ticks that the next checkpoint includes.
    bool active = true;
    bool head_outdated = false;
    Clock::time_point due_at;
  };

  struct PartitionState {
    std::unordered_set<NameMap<Account>::value_type*> accounts;
    StateBatch batch;
  };

  Account& Open(int partition, std::string_view stream);
  Clock::time_point NextTurn(std::string_view stream, Clock::time_point now) const;

  const Clock::duration interval_;
  const CheckpointAccount::Allowance allowance_;
  size_t chunk_bytes_ = kChunkBytes;
  mutable std::mutex mutex_;
  NameMap<Account> accounts_;
  std::map<int, PartitionState> partitions_;
};

}  // namespace takens
