#include "stream/history_writer.h"

#include <algorithm>
#include <cmath>

#include "stream/backfill.h"

namespace takens {

uint64_t HeldSlotsToMake(uint64_t count, double held, const History& history) {
  return std::isnan(held) ? 0 : std::min<uint64_t>(count, history.capacity());
}

void HistoryWriter::Append(double value, uint64_t slots_left) {
  parts_.forecaster.ExpectSlots(slots_left);
  parts_.series.Append(value, uncounted_);
}

void HistoryWriter::Close(double value) {
  parts_.FollowClock(/*ahead=*/1);
  std::isnan(value) ? parts_.series.AppendEmpty(1) : Append(value, slots_left_);
}

void HistoryWriter::Pass(uint64_t count, double held) {
  parts_.FollowClock();
  const History& history = parts_.series.history();
  const uint64_t made = slots_left_ < history.capacity() ? HeldSlotsToMake(count, held, history) : 0;
  if (made < count) parts_.series.AppendEmpty(count - made);
  for (uint64_t left = made; left > 0; --left) Append(held, left + slots_left_);
}

void HistoryWriter::Rewrite(std::span<const PastReading> readings) {
  parts_.FollowClock();
  parts_.series.Rewrite(readings, uncounted_);
}

void HistoryWriter::Regrid(const Regridding& regridding) {
  parts_.FollowClock();
  SlotSeries& series = parts_.series;
  if (regridding.redated ||
      (regridding.old_step_ns != 0 && regridding.old_step_ns != regridding.new_step_ns)) {
    series.ApplyLate();
    // More slots than the origin would make it leap, which only a change of settings may.
    const size_t capacity = parts_.WantedCapacity();
    const size_t most = regridding.by_sensor ? std::min<uint64_t>(capacity, parts_.origin()) : capacity;
    series.Restart(Resample(series.history(), regridding, parts_.settings.aggregate, series.counter(), most),
                   capacity);
  }
  parts_.FollowSettings();
}

void HistoryWriter::NoteClockJump(double by_ns) {
  parts_.FollowClock(/*ahead=*/by_ns > 0 ? 1 : 0);
  // That much time may really have passed.
  if (by_ns > 0) parts_.series.AppendBreak();
}

void HistoryWriter::Backfill(const Savepoint::Backfill& backfill) {
  PlaceBackfill(parts_, {backfill.values, backfill.times_ns});
}

}  // namespace takens
