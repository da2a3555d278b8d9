#pragma once

#include <functional>
#include <list>
#include <utility>
#include <vector>

#include "engine/command.h"

namespace takens {

// The commands that a shard has taken on, in one queue for each stream. Streams take turns of about a
// millisecond, so a long input takes several. As in flow queueing (RFC 8290), a sparse stream, which had
// nothing waiting, goes ahead of the busy ones. Once warm it allocates nothing. Not thread-safe.
class Backlog {
 public:
  // Gets each command, or each slice of one. A superseded command is late, and a newer one follows it.
  using Apply = std::function<void(Command&, const Input&, bool superseded)>;

  struct Done {
    size_t commands = 0;
    size_t size = 0;
    EngineClock::TimePoint queued;  // When the last of them was.
  };

  // Measured, in units of one sample learned in a batch.
  static constexpr size_t kTurnCost = 1024;
  static constexpr size_t kForecastCost = 64;

  Backlog(Apply apply, size_t slice_samples) : apply_(std::move(apply)), slice_samples_(slice_samples) {}

  bool empty() const { return halted_ || (sparse_.first == nullptr && busy_.first == nullptr); }
  // No further command is applied. `apply` may call this.
  void Halt() { halted_ = true; }
  // For `apply` to call if it has left its command undone. That stream's commands then wait until Resume.
  void Postpone() { postponing_ = true; }
  bool has_postponed() const { return !postponed_.empty(); }
  void Resume();
  // Leaves `batch` empty, with the buffers of an earlier one.
  void Take(Command::Batch& batch);
  // A stream whose oldest command was queued before this time catches up: all but its newest are superseded.
  void NoteLateBefore(EngineClock::TimePoint time) { late_before_ = std::max(late_before_, time); }
  // Returns the cost of what it has done.
  size_t RunTurn();
  // Since the previous call.
  Done TakeDone() { return std::exchange(done_, {}); }

 private:
  // Streams that wait for a turn, first in and first out.
  struct RunQueue {
    void Push(StreamEntry& entry);
    StreamEntry& Pop() { return *std::exchange(first, first->queue.next_to_run); }

    StreamEntry* first = nullptr;
    StreamEntry* last = nullptr;
  };

  size_t Serve(StreamEntry& entry, bool light_only);
  void CutSlice(Command& command, Samples& samples) const;
  void Retire(Command& command);

  const Apply apply_;
  const size_t slice_samples_;
  std::list<Command::Batch> batches_;
  std::list<Command::Batch> spares_;
  RunQueue sparse_;
  RunQueue busy_;
  std::vector<StreamEntry*> postponed_;
  size_t sparse_cost_ = 0;  // Done since a busy stream's turn.
  EngineClock::TimePoint late_before_;
  Done done_;
  bool postponing_ = false;
  bool halted_ = false;
};

}  // namespace takens
