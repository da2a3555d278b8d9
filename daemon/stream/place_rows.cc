#include "stream/place_rows.h"

#include <algorithm>
#include <cmath>

#include "stream/persistence.h"

// Old rows are laid on the stream's grid and cleaned by a series of their own, as they would have been live.
// Its slots then go wherever the history has no reading.

namespace takens {
namespace {

// The rows that fall in one slot. Slots count from the stream's latest, which is 0.
struct Bin {
  int64_t slot = 0;
  double value = 0;
  Gatherer readings;
  uint64_t rows = 0;
};

template <class SlotOf>
std::vector<Bin> BinRows(std::span<const TimedValue> rows, const GridRules& rules, SlotOf slot_of) {
  std::vector<Bin> bins;
  for (size_t i = 0; i < rows.size();) {
    Bin bin{.slot = slot_of(rows[i].time_ns)};
    for (; i < rows.size() && slot_of(rows[i].time_ns) == bin.slot; ++i, ++bin.rows)
      bin.readings.AddAround(rules.wrap, rows[i].value);
    bin.value = bin.readings.Value(rules.aggregate);
    bins.push_back(bin);
  }
  return bins;
}

// The first bin goes in slot 0.
void CleanBins(std::span<const Bin> bins, bool hold, SlotSeries& series) {
  StreamCounters unused;
  for (size_t i = 0; i < bins.size(); ++i) {
    const uint64_t empty = i == 0 ? 0 : bins[i].slot - bins[i - 1].slot - 1;
    for (uint64_t j = 0; hold && j < empty; ++j) series.Append(bins[i - 1].readings.last(), unused);
    if (!hold && empty > 0) series.AppendEmpty(empty);
    series.Append(bins[i].value, unused);
  }
}

// `history` with the slots of `old` beneath it. The first of those is `first_slot`, counted as bins are.
SlotList Merge(const History& history, const History& old, int64_t first_slot, std::optional<double> wrap) {
  const int64_t own_first = 1 - static_cast<int64_t>(history.size());
  const int64_t old_end = first_slot + static_cast<int64_t>(old.size());
  SlotList merged;
  for (int64_t slot = std::max(std::min(own_first, first_slot),
                               std::max<int64_t>(old_end, 1) - static_cast<int64_t>(history.capacity()));
       slot < std::max<int64_t>(old_end, 1); ++slot) {
    const Slot own = slot >= own_first && slot <= 0 ? history.slots()[slot - own_first] : Slot::kMissing;
    const Slot offered =
        slot >= first_slot && slot < old_end ? old.slots()[slot - first_slot] : Slot::kMissing;
    if (offered < own) {
      merged.Add(old.values()[slot - first_slot], offered);
    } else {
      merged.Add(own == Slot::kMissing ? NAN : history.values()[slot - own_first], own);
    }
  }
  if (wrap) merged.Unwrap(*wrap);
  merged.FillShortGaps();
  return merged;
}

}  // namespace

void PlaceRows(StreamParts& parts, std::span<const TimedValue> rows, int64_t untimed_rows,
               BackfillReport& report) {
  const History& history = parts.series.history();
  const auto own_slots = static_cast<int64_t>(history.size());
  const uint64_t kept_before = report.kept;
  std::vector<Bin> bins = BinRows(rows, parts.grid.slotter().rules(), [&](int64_t time_ns) {
    if (untimed_rows > 0) return time_ns + 1 - untimed_rows - own_slots;
    return std::clamp<int64_t>(parts.grid.clock()->DistantSlotOf(time_ns), -(1LL << 40), 1LL << 40);
  });
  // Until a live sample comes, the stream's present is the backfill's newest row.
  const int64_t ahead = parts.live ? 0 : std::max<int64_t>(bins.back().slot, 0);
  std::erase_if(bins, [&](const Bin& bin) {
    const bool too_old = ahead - bin.slot >= static_cast<int64_t>(history.capacity());
    if (too_old || bin.slot > ahead) (too_old ? report.too_old : report.overlapping) += bin.rows;
    return too_old || bin.slot > ahead;
  });
  if (bins.empty()) return;

  Persistence persistence;
  SlotSeries old(history.capacity(), parts.series.counter(), persistence);
  persistence.Follow(old.history());
  old.SetWrap(parts.series.wrap());
  old.SetCivilCalendar(history.civil);
  if (const std::optional<SlotClock>& clock = parts.grid.clock())
    old.SetTimeBase(clock->TimeBaseAt(-bins[0].slot));
  CleanBins(bins, parts.settings.hold, old);
  for (const Bin& bin : bins) {
    const bool taken =
        bin.slot <= 0 && -bin.slot < own_slots && history.slots().rbegin()[-bin.slot] == Slot::kObserved;
    // A counter's first reading and its resets have no increment, but the next is counted from them.
    const bool usable =
        parts.series.counter() || old.history().slots()[bin.slot - bins[0].slot] == Slot::kObserved;
    (taken ? report.overlapping : usable ? report.kept : report.unusable) += bin.rows;
    if (!taken && usable && parts.grid.slotter().gathers() && !parts.series.counter() && !parts.series.wrap())
      parts.monitor.NotePastSlot(bin.value, bin.readings.least(), bin.readings.most());
  }
  if (report.kept == kept_before) return;

  parts.series.InheritResets(old);
  const SlotList merged = Merge(history, old.history(), bins[0].slot, parts.series.wrap());
  if (ahead > 0 || parts.series.readings() == 0) {
    parts.series.ContinueFrom(old, merged, ahead, ahead - bins.back().slot);
    if (ahead > 0) parts.grid.slotter().MoveTo(rows.back());
  } else {
    parts.series.Deepen(merged);
  }
}

}  // namespace takens
