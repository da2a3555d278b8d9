#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "stream/pipeline.h"
#include "text/duration.h"

// What a stream publishes, and what it says of itself.

namespace takens {
namespace {

// In blocks of a fixed size, which the compiler vectorises. A list of all streams counts every history.
uint64_t CountObserved(std::span<const Slot> slots) {
  constexpr size_t kBlock = 128;
  uint64_t count = 0;
  for (; slots.size() >= kBlock; slots = slots.subspan(kBlock)) {
    uint8_t in_block = 0;
    for (size_t i = 0; i < kBlock; ++i) in_block += slots[i] == Slot::kObserved ? 1 : 0;
    count += in_block;
  }
  return count + std::ranges::count(slots, Slot::kObserved);
}

}  // namespace

std::optional<int64_t> Pipeline::TimeOf(int64_t step) const {
  if (!grid_.clock()) return std::nullopt;
  return grid_.clock()->TimeOf(unclocked_ + step);
}

void Pipeline::AddTimes(Alarm& alarm) const {
  if (!alarm.crossing) return;
  for (Crossing::Moment* moment :
       {&alarm.crossing->likely, &alarm.crossing->earliest, &alarm.crossing->latest}) {
    moment->time_ns = TimeOf(moment->step);
  }
}

StreamState Pipeline::state() const {
  return monitor_.stale() ? StreamState::kStale : ready_ ? StreamState::kReady : StreamState::kWarmingUp;
}

void Pipeline::Predict(Forecast& out) const {
  out.origin = origin();
  out.start_time_ns = TimeOf(1);
  out.step_ns = grid_.step_ns();
  out.state = state();
  PredictReadings(series_, settings_, out.prediction);
  monitor_.ReportAlarms(series_, out.alarms);
  for (Alarm& alarm : out.alarms) AddTimes(alarm);
  out.anomaly = monitor_.anomaly();
  out.changing = monitor_.changing();
}

StreamStatus Pipeline::status() const {
  const History& history = series_.history();
  const double share = static_cast<double>(series_.readings()) / static_cast<double>(ReadingsNeeded());
  StreamStatus status{.state = state(),
                      .progress = ready_ ? 1 : std::min(share, 0.99),
                      .notice = notice_,
                      .origin = origin(),
                      .horizon_steps = series_.horizon(),
                      .step_ns = grid_.step_ns(),
                      .last_time_ns = TimeOf(0),
                      .history_steps = history.size(),
                      .observed_steps = CountObserved(history.slots()),
                      .anomaly = monitor_.anomaly(),
                      .changing = monitor_.changing(),
                      .accuracy = series_.forecaster().accuracy(),
                      .counters = counters_};
  if (series_.readings() > 0) status.last_value = series_.level();
  monitor_.ReportAlarms(series_, status.alarms);
  for (Alarm& alarm : status.alarms) AddTimes(alarm);
  status.reason = Reason(status);
  return status;
}

std::string Pipeline::Reason(const StreamStatus& status) const {
  std::vector<std::string> reasons;
  if (monitor_.stale()) reasons.emplace_back(Describe(monitor_.stale_watch().cause()));
  if (!grid_.opening().empty() && !grid_.clock()) {
    reasons.emplace_back("waiting for the times to show the step, which takes up to 15 different ones");
  } else if (series_.readings() < ReadingsNeeded() && !ready_) {
    reasons.push_back(
        fmt::format("has {} of the {} readings it needs", series_.readings(), ReadingsNeeded()));
  } else if (!ready_) {
    reasons.emplace_back("waiting for its first training");
  }

  if (status.history_steps > 2 * kLongestFill && 2 * status.observed_steps < status.history_steps) {
    reasons.push_back(
        fmt::format("only {}% of its slots hold a reading: if that is usual, raise --step, or set --hold if "
                    "the sensor reports only on change",
                    100 * status.observed_steps / status.history_steps));
  }
  const uint64_t unplaced = counters_.duplicates + counters_.stray_times;
  if (4 * unplaced > counters_.samples && unplaced > kLongestFill) {
    reasons.push_back(fmt::format("{}% of its samples were dropped, for times that repeat or run backwards",
                                  100 * unplaced / std::max<uint64_t>(counters_.samples, 1)));
  }
  if (const std::optional<double> leap_ns = grid_.doubted_leap_ns()) {
    reasons.push_back(
        fmt::format("the latest sample is stamped {} {} the rest, and waits for the next to confirm it",
                    FormatRoughDuration(Rounded(std::abs(*leap_ns))), *leap_ns > 0 ? "after" : "before"));
  }
  if (!grid_.clock() && origin() > 0) {
    if (settings_.hold) reasons.emplace_back("--hold does nothing, since the samples have no times");
    if (!settings_.step_ns && (settings_.horizon.is_duration() || settings_.history.is_duration())) {
      reasons.push_back(fmt::format(
          "a duration needs --step when samples have no times, so the horizon is {} steps and the history {}",
          series_.horizon(), series_.history().capacity()));
    }
  }
  if (status.step_ns &&
      settings_.history.StepsOf(*status.step_ns) < kMinHistoryHorizons * series_.horizon()) {
    reasons.push_back(fmt::format("--history is under four horizons at this step, so {} steps are kept",
                                  series_.history().capacity()));
  }
  return fmt::format("{}", fmt::join(reasons, "; "));
}

}  // namespace takens
