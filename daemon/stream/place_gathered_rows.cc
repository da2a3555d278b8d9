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
  HistoryWriter writer(parts);
  std::vector<TimedValue> others;
  while (!rows.empty()) {
    const int64_t slot = clock.SlotOf(rows[0].time_ns);
    const auto own =
        rows.first(std::ranges::partition_point(
                       rows, [&](const TimedValue& row) { return clock.SlotOf(row.time_ns) == slot; }) -
                   rows.begin());
    rows = rows.subspan(own.size());
    if (slotter.SamplesIn(slot) == 0 || (slot < 1 && std::isnan(writer.ReadingAt(-slot)))) {
      others.insert(others.end(), own.begin(), own.end());
      continue;
    }
    std::vector<TimedValue> lacking;
    std::ranges::copy_if(own, std::back_inserter(lacking), [&](const TimedValue& row) {
      return !slotter.Covers(row.time_ns) && !(parts.live && slotter.AheadNs(row.time_ns) > 0);
    });
    if (slot == 1) {
      for (const TimedValue& row : lacking) slotter.Put(row, writer);
    } else if (!lacking.empty() && slotter.PutLate(lacking, std::nullopt, writer) != LateFit::kPlaced) {
      lacking.clear();
    }
    report.kept += lacking.size();
    report.overlapping += own.size() - lacking.size();
  }
  parts.series.ApplyLate();
  return others;
}

}  // namespace

// Until a live sample comes, the slot of the newest row is the open one.
void PlaceGatheredRows(StreamParts& parts, std::span<const TimedValue> offered, BackfillReport& report) {
  std::vector<TimedValue> rows = CompleteSlots(parts, offered, report);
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
  if (slotter.AheadNs(rows.front().time_ns) <= 0)
    slotter.NoteCovered({rows.front().time_ns, std::min(rows.back().time_ns, slotter.newest().time_ns)});
}

}  // namespace takens
