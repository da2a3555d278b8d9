#pragma once

#include <chrono>
#include <functional>
#include <list>
#include <utility>

#include "engine/order.h"

namespace takens {

// The orders that a shard has taken on, in one line for each stream. Streams take turns of about a
// millisecond. As in flow queueing (RFC 8290), one that had nothing waiting goes ahead of those that have,
// so a fast stream does not delay a slow one. Once warm it allocates nothing. Not thread-safe.
class Backlog {
 public:
  using Clock = std::chrono::steady_clock;
  // A superseded order is late, and a newer one for its stream follows at once.
  using Apply = std::function<void(Order&, const Input&, bool superseded)>;

  static constexpr size_t kTurnWeight = 1024;
  static constexpr size_t kForecastWeight = 64;

  explicit Backlog(Apply apply) : apply_(std::move(apply)) {}

  bool empty() const { return halted_ || (fresh_.empty() && busy_.empty()); }
  // No further order is carried out. `apply` may call this.
  void Halt() { halted_ = true; }
  // Leaves `batch` empty, with the buffers of an earlier one.
  void Take(OrderBatch& batch);
  // A stream whose oldest order was queued before this time catches up: all but its newest are superseded.
  void NoteLateBefore(Clock::time_point time) { late_before_ = std::max(late_before_, time); }

  // Each returns the weight of what it has done. RunTurn needs an order to be waiting.
  size_t RunTurn();
  // Only the light orders of streams that had nothing waiting. `apply` may call this inside a heavy order.
  size_t RunFreshTurns();

  // When the order that last began a turn was queued.
  Clock::time_point last_queued() const { return last_queued_; }
  struct Done {
    size_t orders = 0;
    size_t bulk = 0;
  };
  // Since the previous call.
  Done TakeDone() { return std::exchange(done_, {}); }

 private:
  // Streams, first in and first out.
  class Rank {
   public:
    bool empty() const { return first_ == nullptr; }
    void Push(Resident& resident);
    Resident& Pop();

   private:
    Resident* first_ = nullptr;
    Resident* last_ = nullptr;
  };

  size_t Serve(Resident& resident, bool light_only);
  void Retire(Order& order);

  const Apply apply_;
  std::list<OrderBatch> batches_;
  std::list<OrderBatch> spares_;
  Rank fresh_;
  Rank busy_;
  size_t fresh_weight_ = 0;  // Done since a busy stream's turn.
  Clock::time_point late_before_;
  Clock::time_point last_queued_;
  Done done_;
  bool halted_ = false;
};

}  // namespace takens
