#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "engine/recorder.h"
#include "kafka/state_records.h"

namespace takens {

// Knows each stream's partition and how far its checkpoint lags behind its input, and gathers what each
// partition's next transaction must hold. A stream that lags is checkpointed:
//   - once an interval, at a phase of its own, so that the writes are even and no idle stream holds the
//     resume point back;
//   - when replaying its samples would take long; and
//   - when it is new or has new models, within an allowance of bytes.
//
// It takes a checkpoint for written as soon as it has it, since a partition whose commit fails starts over.
// Any thread may use it.
class CheckpointLedger final : public Recorder {
 public:
  using Clock = std::chrono::steady_clock;

  enum class Novelty : uint8_t { kNewStream, kNewInput, kAlreadyApplied, kOtherPartition };

  struct Plan {
    std::vector<std::string> active;  // Have had input since the previous plan, or are due.
    std::vector<std::string> due;
  };

  explicit CheckpointLedger(Clock::duration interval) : interval_(interval) {}

  Novelty Judge(int partition, const Input& input) const;
  // For an input that the engine has accepted.
  void NoteInput(int partition, const Input& input, Clock::time_point now);
  // Returns false if another partition has the stream.
  bool NoteRestored(int partition, const StateImage::Checkpoint& checkpoint, Clock::time_point now);

  // With `everything`, each stream that is not wholly in its checkpoint is due.
  Plan MakePlan(int partition, Clock::time_point now, bool everything);
  // Returns whether it was taken: the stream may have been evicted since.
  bool NoteCheckpoint(int partition, Snapshot snapshot, Clock::time_point now);
  // What has to be written, and the offset before which that leaves no input unsaved.
  std::pair<StateBatch, int64_t> TakeBatch(int partition, int64_t next_offset);

  std::vector<std::string> Streams(int partition) const;
  size_t CountStreams(int partition) const;
  // Once the engine has dropped the partition's streams.
  void Close(int partition);

  uint64_t Record(const Input& input) override;
  void NoteUnrecordedChange(std::string_view stream) override;
  void WaitForRoom() override {}

 private:
  static constexpr double kBurstBytes = 4 << 20;

  struct Account {
    int partition = 0;
    uint64_t born = 0;  // The position of its first input here.
    uint64_t last = 0;
    uint64_t first_unsaved = 0;  // While it lags, nothing before this is unsaved.
    uint64_t unsaved_samples = 0;
    CheckpointHead head;         // It has no chunks until there is a checkpoint.
    uint64_t planned_ticks = 0;  // Those of its later ticks that the next checkpoint includes.
    size_t checkpoint_bytes = 0;
    bool active = false;
    bool changed = false;
    bool head_outdated = false;
    Clock::time_point due_at;
    double allowance_bytes = kBurstBytes;
    Clock::time_point allowance_at;

    bool lags() const { return last > head.position; }
    size_t ExpectedBytes() const;
  };

  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Accounts = std::unordered_map<std::string, Account, NameHash, std::equal_to<>>;

  struct Book {
    std::unordered_set<Accounts::value_type*> accounts;
    StateBatch batch;
  };

  Account& Open(int partition, std::string_view stream, Clock::time_point now);
  Clock::time_point NextTurn(std::string_view stream, Clock::time_point now) const;
  bool HasAllowance(Account& account, Clock::time_point now) const;

  const Clock::duration interval_;
  mutable std::mutex mutex_;
  Accounts accounts_;
  std::map<int, Book> books_;
};

}  // namespace takens
