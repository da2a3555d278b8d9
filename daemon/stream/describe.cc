#include "stream/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "calendar/calendar.h"
#include "stream/reading_forecast.h"
#include "text/duration.h"

namespace takens {
namespace {

std::string Reason(const StreamParts& parts, const StreamStatus& status) {
  std::vector<std::string> reasons;
  const Calendar* calendar = parts.forecaster.calendar();
  if (parts.monitor.stale()) reasons.emplace_back(Describe(parts.monitor.stale_watch().cause()));
  if (parts.grid.state() == TimeGrid::State::kOpening) {
    reasons.emplace_back("waiting for the times to show the step, which takes up to 15 different ones");
  } else if (parts.series.readings() < parts.ReadingsNeeded()) {
    reasons.push_back(
        fmt::format("has {} of the {} readings it needs", parts.series.readings(), parts.ReadingsNeeded()));
  } else if (!parts.ready()) {
    reasons.emplace_back("waiting for its first training");
  }

  if (status.history_steps > 2 * kLongestFill && 2 * status.observed_steps < status.history_steps &&
      (calendar == nullptr || !calendar->has_silence())) {
    reasons.push_back(
        fmt::format("only {}% of its slots hold a reading: if that is usual, raise --step, or set --hold if "
                    "the sensor reports only on change",
                    100 * status.observed_steps / status.history_steps));
  }
  const uint64_t misplaced = status.counters.duplicates + status.counters.stray_times;
  const uint64_t unplaced = misplaced - std::min(misplaced, status.counters.restamped);
  if (4 * unplaced > status.counters.samples && unplaced > kLongestFill) {
    reasons.push_back(fmt::format("{}% of its samples were dropped, for times that repeat or run backwards",
                                  100 * unplaced / std::max<uint64_t>(status.counters.samples, 1)));
  }
  if (const std::optional<double> leap_ns = parts.grid.pending_leap_ns()) {
    reasons.push_back(
        fmt::format("the latest sample is stamped {} {} the rest, and waits for the next to confirm it",
                    FormatRoughDuration(Rounded(std::abs(*leap_ns))), *leap_ns > 0 ? "after" : "before"));
  }
  if (!parts.grid.clock() && status.origin > 0) {
    if (parts.settings.hold) reasons.emplace_back("--hold does nothing, since the samples have no times");
    if (!parts.settings.step_ns &&
        (parts.settings.horizon.is_duration() || parts.settings.history.is_duration())) {
      reasons.push_back(fmt::format(
          "a duration needs --step when samples have no times, so the horizon is {} steps and the history {}",
          parts.horizon(), parts.series.history().capacity()));
    }
  }
  if (calendar != nullptr && calendar->seems_in_another_zone()) {
    reasons.push_back(
        fmt::format("its day has moved by an hour against {}, as with daylight saving: set --timezone to the "
                    "sensor's zone, such as Europe/Berlin",
                    status.timezone));
  }
  if (status.step_ns &&
      parts.settings.history.StepsOf(*status.step_ns) < kMinHistoryHorizons * parts.horizon()) {
    reasons.push_back(fmt::format("--history is under four horizons at this step, so {} steps are kept",
                                  parts.series.history().capacity()));
  }
  return fmt::format("{}", fmt::join(reasons, "; "));
}

void WriteUnevenTimes(const StreamParts& parts, std::vector<int64_t>& out) {
  out.clear();
  const std::optional<TimeBase>& time_base = parts.series.history().time_base;
  if (!time_base || !time_base->calendar_step) return;
  for (int step = 1; step <= parts.horizon(); ++step) out.push_back(*parts.TimeOf(step));
  const auto uneven = [&](int64_t first_ns, int64_t next_ns) {
    return Between(first_ns, next_ns) != time_base->step_ns;
  };
  if (std::ranges::adjacent_find(out, uneven) == out.end()) out.clear();
}

void ReportAlarms(const StreamParts& parts, std::vector<Alarm>& out) {
  parts.monitor.ReportAlarms(parts.series, out);
  for (Alarm& alarm : out) parts.AddTimes(alarm);
}

}  // namespace

StreamState StateOf(const StreamParts& parts) {
  return parts.monitor.stale() ? StreamState::kStale
         : parts.ready()       ? StreamState::kReady
                               : StreamState::kWarmingUp;
}

void WriteForecast(const StreamParts& parts, Forecast& out) {
  out.origin = parts.origin();
  out.start_time_ns = parts.TimeOf(1);
  out.step_ns = parts.grid.step_ns();
  WriteUnevenTimes(parts, out.times_ns);
  out.state = StateOf(parts);
  ReportAlarms(parts, out.alarms);
  PredictReadings(parts.series, parts.forecaster, parts.settings, out.alarms, out.prediction);
  out.anomaly = parts.monitor.anomaly();
  out.changing = parts.monitor.changing();
}

StreamStatus StatusOf(const StreamParts& parts) {
  const History& history = parts.series.history();
  const double share =
      static_cast<double>(parts.series.readings()) / static_cast<double>(parts.ReadingsNeeded());
  StreamStatus status{.state = StateOf(parts),
                      .progress = parts.ready() ? 1 : std::min(share, 0.99),
                      .notice = parts.notice,
                      .origin = parts.origin(),
                      .horizon_steps = parts.horizon(),
                      .step_ns = parts.grid.step_ns(),
                      .last_time_ns = parts.TimeOf(0),
                      .history_steps = history.size(),
                      .observed_steps = history.CountObserved(),
                      .anomaly = parts.monitor.anomaly(),
                      .changing = parts.monitor.changing(),
                      .accuracy = parts.forecaster.accuracy(),
                      .counters = parts.counters};
  if (parts.series.readings() > 0) status.last_value = parts.series.level();
  if (history.time_base) status.timezone = parts.settings.civil.zone.name();
  ReportAlarms(parts, status.alarms);
  status.reason = Reason(parts, status);
  return status;
}

}  // namespace takens
