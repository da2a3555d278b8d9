#include "stream/backfill.h"

#include <algorithm>
#include <cmath>

#include "stream/history_writer.h"
#include "stream/place_rows.h"

namespace takens {
namespace {

constexpr size_t kMostStrayRows = 3;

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
  for (const TimedValue& row : rows) parts.series.NoteRange(row.value);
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
