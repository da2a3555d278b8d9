#include "stream/backfill.h"

#include <algorithm>
#include <cmath>

#include "stream/history_writer.h"
#include "stream/persistence.h"

// Old rows are laid on the stream's grid and cleaned by a series of their own, as they would have been live.
// Its slots then go wherever the history has no reading.

namespace takens {
namespace {

constexpr size_t kMostStrayRows = 3;

// The rows that fall in one slot. Slots count from the stream's latest, which is 0.
struct Bin {
  int64_t slot = 0;
  double value = 0;
  Gatherer readings;
  uint64_t rows = 0;
};

template <class SlotOf>
std::vector<Bin> BinRows(std::span<const TimedValue> rows, Aggregate aggregate, SlotOf slot_of) {
  std::vector<Bin> bins;
  for (size_t i = 0; i < rows.size();) {
    Bin bin{.slot = slot_of(rows[i].time_ns)};
    for (; i < rows.size() && slot_of(rows[i].time_ns) == bin.slot; ++i, ++bin.rows)
      bin.readings.Add(rows[i].value);
    bin.value = bin.readings.Value(aggregate);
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
SlotList Merge(const History& history, const History& old, int64_t first_slot) {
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
  merged.FillShortGaps();
  return merged;
}

// Oldest first, with no missing value or repeat. Rows without times are numbered instead.
std::vector<TimedValue> UsableRows(const StreamParts& parts, const Samples& samples, BackfillReport& report) {
  std::vector<TimedValue> rows;
  for (size_t i = 0; i < samples.values.size(); ++i) {
    const double value = parts.Usable(samples.values[i]);
    if (std::isnan(value) || (!samples.times_ns.empty() && i >= samples.times_ns.size())) continue;
    rows.push_back({value, samples.times_ns.empty() ? static_cast<int64_t>(i) : samples.times_ns[i]});
  }
  std::ranges::stable_sort(rows, {}, &TimedValue::time_ns);
  rows.erase(std::unique(rows.begin(), rows.end(), [](const auto& a, const auto& b) { return a.Repeats(b); }),
             rows.end());
  report.unusable = samples.values.size() - rows.size();
  return rows;
}

// Makes sure of a grid, and leaves only the rows that may go on it.
void PrepareGrid(StreamParts& parts, std::vector<TimedValue>& rows, BackfillReport& report) {
  if (parts.live && !parts.grid.clock())
    report.refusal = "the stream's own samples have no times, so rows with times cannot be placed among them";
  if (parts.live) return;
  const std::optional<Cadence> cadence = CadenceOf(rows, parts.grid.slotter().rules());
  const std::optional<double> interval_ns =
      parts.grid.clock() || !cadence ? parts.grid.interval_ns() : cadence->interval_ns;
  if (!interval_ns) {
    report.refusal = "one time is too few to show the step: send more rows, or set --step";
    return;
  }

  // The newest row will be the stream's present, so it must be neither among the live samples nor stray.
  const size_t offered = rows.size();
  if (!parts.grid.opening().empty()) {
    const int64_t live_ns = std::ranges::min(parts.grid.opening(), {}, &TimedValue::time_ns).time_ns;
    std::erase_if(rows, [&](const TimedValue& row) { return row.time_ns >= live_ns; });
  }
  report.overlapping += offered - rows.size();
  const double stray_ns = *interval_ns * static_cast<double>(parts.series.history().capacity()) / 4;
  for (size_t strays = std::min(kMostStrayRows, rows.size() / 8); strays > 0; --strays) {
    if (Between(rows.rbegin()[strays].time_ns, rows.rbegin()[strays - 1].time_ns) <= stray_ns) continue;
    rows.resize(rows.size() - strays);
    report.unusable += strays;
    break;
  }
  if (parts.grid.clock() || rows.empty()) return;
  HistoryWriter writer(parts);
  parts.grid.slotter().StartAt(rows.back(), *cadence, writer);
}

void PlaceRows(StreamParts& parts, std::span<const TimedValue> rows, int64_t untimed_rows,
               BackfillReport& report) {
  const History& history = parts.series.history();
  const auto own_slots = static_cast<int64_t>(history.size());
  const uint64_t kept_before = report.kept;
  std::vector<Bin> bins = BinRows(rows, parts.grid.slotter().rules().aggregate, [&](int64_t time_ns) {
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
  CleanBins(bins, parts.settings.hold, old);
  for (const Bin& bin : bins) {
    const bool taken =
        bin.slot <= 0 && -bin.slot < own_slots && history.slots().rbegin()[-bin.slot] == Slot::kObserved;
    // A counter's first reading and its resets have no increment, but the next is counted from them.
    const bool usable =
        parts.series.counter() || old.history().slots()[bin.slot - bins[0].slot] == Slot::kObserved;
    (taken ? report.overlapping : usable ? report.kept : report.unusable) += bin.rows;
    if (!taken && usable && parts.grid.slotter().gathers() && !parts.series.counter())
      parts.monitor.NotePastSlot(bin.value, bin.readings.least(), bin.readings.most());
  }
  if (report.kept == kept_before) return;

  const SlotList merged = Merge(history, old.history(), bins[0].slot);
  if (ahead > 0 || parts.series.readings() == 0) {
    parts.series.ContinueFrom(old, merged, ahead, ahead - bins.back().slot);
    if (ahead > 0) parts.grid.slotter().MoveTo(rows.back());
  } else {
    parts.series.Deepen(merged);
  }
}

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

void RemoveFaults(StreamParts& parts, std::vector<TimedValue>& rows, BackfillReport& report) {
  GlitchScreen screen;
  report.unusable += std::erase_if(rows, [&](const TimedValue& row) {
    return screen.JudgeNext(row.value) == GlitchScreen::Verdict::kCode;
  });
  if (screen.seen() > parts.sample_screen.seen()) parts.sample_screen = screen;
}

}  // namespace

BackfillReport PlaceBackfill(StreamParts& parts, const Samples& samples) {
  const bool was_ready = parts.ready();
  parts.series.ApplyLate();
  BackfillReport report;
  std::vector<TimedValue> rows = UsableRows(parts, samples, report);
  const bool timed = !samples.times_ns.empty();
  if (timed && !rows.empty()) PrepareGrid(parts, rows, report);
  if (!timed && parts.grid.state() != TimeGrid::State::kUntimed) {
    report.refusal = "the stream's samples have times, so a backfill needs them too";
  }
  if (!report.refusal.empty()) {
    report.unusable = samples.values.size();
    rows.clear();
  }
  if (parts.ScreensSamples()) RemoveFaults(parts, rows, report);
  if (!rows.empty() && parts.grid.slotter().gathers()) {
    PlaceGatheredRows(parts, rows, report);
  } else if (!rows.empty()) {
    PlaceRows(parts, rows, timed ? 0 : static_cast<int64_t>(samples.values.size()), report);
  }
  // Models of a few live readings do not make it ready, now that it has more to learn.
  if (report.kept > 0 && !was_ready) parts.forecaster.AwaitRefit();
  parts.FollowClock();
  return report;
}

BackfillReport Backfill(StreamParts& parts, const Samples& samples) {
  const BackfillReport report = PlaceBackfill(parts, samples);
  parts.counters.backfilled += report.kept;
  if (report.refusal.empty()) parts.grid.undo_log().LogBackfill(samples.values, samples.times_ns);
  return report;
}

}  // namespace takens
