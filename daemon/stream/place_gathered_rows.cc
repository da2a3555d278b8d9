#include <algorithm>
#include <cmath>

#include "stream/history_writer.h"
#include "stream/place_rows.h"

namespace takens {
namespace {

// A gathered slot in which earlier samples end, or begin, takes the rows that it lacks. Returns the others.
std::vector<TimedValue> CompleteSlots(StreamParts& parts, std::span<const TimedValue> rows,
                                      BackfillReport& report) {
  Slotter& slotter = parts.grid.slotter();
  const SlotClock& clock = *slotter.clock();
  CoveredTimes covered = parts.backfilled;
  if (parts.live) covered.Add({parts.grid.first() ? parts.grid.first()->time_ns : INT64_MIN, INT64_MAX});
  HistoryWriter writer(parts);
  std::vector<TimedValue> others;
  while (!rows.empty()) {
    const int64_t slot = clock.SlotOf(rows[0].time_ns);
    const auto own =
        rows.first(std::ranges::partition_point(
                       rows, [&](const TimedValue& row) { return clock.SlotOf(row.time_ns) == slot; }) -
                   rows.begin());
    rows = rows.subspan(own.size());
    const auto had = covered.Within({clock.TimeOf(slot), Shifted(clock.TimeOf(slot + 1), -1)});
    const History& history = parts.series.history();
    const bool has_reading = slot <= 0 && static_cast<uint64_t>(-slot) < history.size() &&
                             !parts.series.counter() && history.slots().rbegin()[-slot] == Slot::kObserved;
    if (!had || !(has_reading || slot == 1)) {
      others.insert(others.end(), own.begin(), own.end());
      continue;
    }
    Gatherer whole;
    if (has_reading) {
      const double count = std::floor(Between(had->first_ns, had->last_ns) / slotter.interval_ns()) + 1;
      whole.Add(history.values().rbegin()[-slot], /*newest=*/true, Rounded(count));
    }
    for (const TimedValue& row : own) {
      const bool lacking = row.time_ns < had->first_ns || row.time_ns > had->last_ns;
      ++(lacking ? report.kept : report.overlapping);
      if (lacking && has_reading) whole.Add(row.value, /*newest=*/row.time_ns > had->last_ns);
      if (lacking && !has_reading) slotter.Put(row, writer);
    }
    if (has_reading)
      writer.Rewrite({{{static_cast<uint64_t>(-slot), whole.Value(slotter.rules().aggregate)}}});
  }
  return others;
}

}  // namespace

// Until a live sample comes, the slot of the newest row is the open one.
void PlaceGatheredRows(StreamParts& parts, std::span<const TimedValue> offered, BackfillReport& report) {
  std::vector<TimedValue> rows = CompleteSlots(parts, offered, report);
  parts.backfilled.Add({offered.front().time_ns, offered.back().time_ns});
  if (rows.empty()) return;
  Slotter& slotter = parts.grid.slotter();
  const int64_t last_slot = slotter.clock()->SlotOf(rows.back().time_ns);
  const auto open = std::ranges::partition_point(rows, [&](const TimedValue& row) {
    return parts.live || last_slot < 1 || slotter.clock()->SlotOf(row.time_ns) < last_slot;
  });
  HistoryWriter writer(parts);
  if (open != rows.end() && last_slot > 1 && slotter.has_open_readings()) slotter.CloseSlots(1, writer);
  if (open != rows.begin()) PlaceRows(parts, {rows.begin(), open}, 0, report);
  for (const TimedValue& row : std::span(open, rows.end())) slotter.Put(row, writer);
  report.kept += rows.end() - open;
}

}  // namespace takens
