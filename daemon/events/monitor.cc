#include "events/monitor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "archive/archive.h"

namespace takens {
namespace {

using Verdict = GlitchScreen::Verdict;

Event Ending(EventKind kind, std::string detail) {
  return {.kind = kind, .ended = true, .detail = std::move(detail)};
}

Event Surprise(double value, double expected) {
  return {.kind = EventKind::kAnomaly,
          .detail = fmt::format("read {:.7g} where {:.7g} was expected", value, expected),
          .value = value,
          .expected = expected};
}

Event Withdrawal(const LimitAlarm& alarm, std::string detail) {
  Event event = Ending(EventKind::kThreshold, std::move(detail));
  event.alarm = alarm.Report(0, /*known=*/false);
  return event;
}

}  // namespace

const char* Describe(StaleWatch::Cause cause) {
  switch (cause) {
    case StaleWatch::Cause::kSilent:
      return "the sensor is silent: no new sample has arrived for much longer than usual";
    case StaleWatch::Cause::kEmpty:
      return "the latest slots hold no usable reading";
    case StaleWatch::Cause::kFrozen:
      return "the sensor seems frozen: it has repeated one value for much longer than usual";
    case StaleWatch::Cause::kNone:
      break;
  }
  return "readings have resumed";
}

void Monitor::SetLimits(const StreamSettings& settings, std::vector<Event>& events) {
  std::vector<Limit> old = std::exchange(limits_, {});
  for (AlarmSide side : {AlarmSide::kAbove, AlarmSide::kBelow}) {
    const std::optional<double> value =
        side == AlarmSide::kAbove ? settings.alarm_above : settings.alarm_below;
    const auto before = std::ranges::find(old, side, [](const Limit& limit) { return limit.alarm.side(); });
    if (before != old.end() && before->alarm.limit() == value) {
      limits_.push_back(*before);
      continue;
    }
    if (before != old.end() && before->open)
      events.push_back(Withdrawal(before->alarm, "the limit was changed"));
    if (value) limits_.push_back({LimitAlarm(side, *value)});
  }
  assessed_origin_.reset();
}

void Monitor::Note(const Observation& observation, const SlotSeries& series, bool hold,
                   StreamCounters& counters, std::vector<Event>& events) {
  const bool was_changing = change_.active();
  observation.held_back() ? stale_.NoteEmpty(1) : stale_.NoteReading(observation.reading, !hold);
  if (observation.verdict == Verdict::kCode) {
    anomaly_.Raise();
  } else if (observation.comparable && !stale()) {
    const double error = std::abs(observation.reading - observation.expected);
    const double resolution = ErrorResolution(series.screen().range(), series.level());
    anomaly_.Note(error, resolution);
    change_.Note(error, resolution);
  } else {
    observation.held_back() ? anomaly_.Raise() : anomaly_.Pass();
  }
  if (observation.verdict == Verdict::kNewRegime) change_.Declare();

  const std::optional<double> fault = std::exchange(fault_, std::nullopt);
  if (fault) anomaly_.Raise();

  // During a change every reading surprises, so only outright faults are news.
  if (anomaly_open_ && !anomaly_.active()) {
    anomaly_open_ = false;
    events.push_back(Ending(EventKind::kAnomaly, "readings follow the forecast again"));
  } else if (!anomaly_open_ && anomaly_.just_raised() &&
             (!was_changing || fault || observation.held_back())) {
    anomaly_open_ = true;
    ++counters.anomalies;
    events.push_back(Surprise(fault.value_or(observation.reading), observation.expected));
  }

  if (change_.active() == was_changing) return;
  if (was_changing) {
    events.push_back(Ending(EventKind::kChange, "the forecast's errors have settled"));
    return;
  }
  ++counters.changes;
  anomaly_.Rescale();
  events.push_back({.kind = EventKind::kChange,
                    .detail = observation.verdict == Verdict::kNewRegime
                                  ? "the signal has moved far outside its earlier range"
                                  : "the forecast's errors have grown to several times their usual size"});
}

void Monitor::ForgetErrors() {
  anomaly_.Rescale();
  change_.Rescale();
  assessed_origin_.reset();
}

void Monitor::Assess(const SlotSeries& series, const Forecaster& forecaster, bool ready,
                     double least_probability, uint64_t stride) {
  if (series.readings() == 0 || !IsInformed(series)) return assessed_origin_.reset();
  const uint64_t origin = series.history().end();
  const auto current = [&](const Limit& limit) { return limit.alarm.IsCurrent(series); };
  // A sensor that may be freezing must not be the reason that an alarm clears.
  const bool holds =
      assessed_origin_ && (origin - *assessed_origin_ < stride || (stale_.maybe_frozen() && firing()));
  if (holds && ready == assessed_ready_ && std::ranges::all_of(limits_, current)) {
    return;
  }
  assessed_origin_ = origin;
  assessed_ready_ = ready;
  thread_local SamplePaths paths;
  if (ready) paths.Draw(series, forecaster);
  for (Limit& limit : limits_)
    limit.alarm.Assess(series, ready ? &paths : nullptr, forecaster.options().horizon, least_probability);
}

void Monitor::Announce(const SlotSeries& series, std::vector<Event>& events) {
  if (stale() != stale_open_) {
    stale_open_ = !stale_open_;
    events.push_back({.kind = EventKind::kStale, .ended = !stale_open_, .detail = Describe(stale_.cause())});
  }
  for (Limit& limit : limits_) {
    if (limit.alarm.firing() == limit.open) continue;
    limit.open = !limit.open;
    events.push_back({.kind = EventKind::kThreshold,
                      .ended = !limit.open,
                      .detail = limit.alarm.Describe(),
                      .alarm = limit.alarm.Report(series.history().end(), /*known=*/true)});
  }
}

bool Monitor::firing() const {
  return std::ranges::any_of(limits_, [](const Limit& limit) { return limit.alarm.firing(); });
}

bool Monitor::has_news() const {
  return stale() != stale_open_ ||
         std::ranges::any_of(limits_, [](const Limit& limit) { return limit.alarm.firing() != limit.open; });
}

void Monitor::EndAll(std::vector<Event>& events) const {
  constexpr const char* kWhy = "the stream was reset";
  for (const Limit& limit : limits_) {
    if (limit.open) events.push_back(Withdrawal(limit.alarm, kWhy));
  }
  if (anomaly_open_) events.push_back(Ending(EventKind::kAnomaly, kWhy));
  if (change_.active()) events.push_back(Ending(EventKind::kChange, kWhy));
  if (stale_open_) events.push_back(Ending(EventKind::kStale, kWhy));
}

void Monitor::ReportAlarms(const SlotSeries& series, std::vector<Alarm>& out) const {
  out.clear();
  for (const Limit& limit : limits_)
    out.push_back(limit.alarm.Report(series.history().end(), IsInformed(series)));
}

void Monitor::Limit::Transfer(Archive& archive) { archive(1, alarm)(2, open); }

void Monitor::Transfer(Archive& archive) {
  archive(1, anomaly_)(2, change_)(3, stale_)(4, fault_)(5, limits_)(6, assessed_origin_)(7, assessed_ready_)(
      8, anomaly_open_)(9, stale_open_);
  archive.Require(limits_.size() <= 2 && std::isfinite(fault_.value_or(0)), "the monitor is out of range");
}

}  // namespace takens
