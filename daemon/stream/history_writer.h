#pragma once

#include "stream/stream_parts.h"

namespace takens {

// Writes a grid's slots into the history, and nothing else: no event, alarm or count. It serves the past, as
// in a replay or a backfill.
class HistoryWriter final : public ReplaySink {
 public:
  explicit HistoryWriter(StreamParts& parts) : parts_(parts) {}

  void Close(double value) override;
  void Pass(uint64_t count, double held) override;
  double ReadingAt(uint64_t back) const override { return parts_.series.ReadingAt(back); }
  LateFit PlaceLate(uint64_t back, double value, bool completes) override {
    return parts_.series.PlaceLate(back, value, completes);
  }
  void Rewrite(std::span<const PastReading> readings) override;
  void HoldSince(uint64_t back, double value) override { parts_.series.HoldSince(back, value); }
  void Regrid(const Regridding& regridding) override;
  void NoteClockJump(double by_ns) override;

  void Restore(const Savepoint& savepoint) override { parts_.Restore(savepoint); }
  void FollowSettings() override { parts_.FollowSettings(); }
  void Backfill(const Savepoint::Backfill& backfill) override;
  void ExpectSlots(uint64_t count) override { slots_left_ = count; }

 private:
  void Append(double value, uint64_t slots_left);

  StreamParts& parts_;
  StreamCounters uncounted_;
  uint64_t slots_left_ = 0;
};

// Held slots that would only roll out of the history again are not worth making.
uint64_t HeldSlotsToMake(uint64_t count, double held, const History& history);

}  // namespace takens
