#pragma once

#include "grid/savepoint.h"

namespace takens {

// Rebuilds a stream's history from a savepoint, and raises no event.
class ReplaySink : public SlotSink {
 public:
  // Puts back the history and the models. The stream keeps its present settings.
  virtual void Restore(const Savepoint& savepoint) = 0;
  // Brings them into line with those settings.
  virtual void FollowSettings() = 0;
  virtual void Backfill(const Savepoint::Backfill& backfill) = 0;
  // So many more will follow the next sample's.
  virtual void ExpectSlots(uint64_t count) = 0;
};

}  // namespace takens
