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
    case StaleWatch::Cause::kDropping:
      return "its samples are being dropped: their times repeat, or lie far from the rest";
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

std::optional<AlarmSide> Monitor::NoteReading(const Observation& reading, const SlotSeries& series,
                                              bool gathered, StreamCounters& counters,
                                              std::vector<Event>& events) {
  std::optional<AlarmSide> passed;
  for (Limit& limit : limits_) {
    if (limit.alarm.Note(reading.reading, reading.verdict, series.level(), gathered))
      passed = limit.alarm.side();
  }
  if (reading.held_back()) {
    anomaly_.Raise();
    RaiseAnomaly(reading, counters, events);
  }
  return passed;
}

void Monitor::Overhear(double value) {
  for (Limit& limit : limits_) limit.alarm.Overhear(value);
}

// A suspect past a limit may be all that anyone hears of it, so it is news even during another anomaly.
void Monitor::RaiseAnomaly(const Observation& observation, StreamCounters& counters,
                           std::vector<Event>& events) {
  const auto passed = std::ranges::find_if(
      limits_, [&](const Limit& limit) { return limit.alarm.IsPassedBy(observation.reading); });
  const bool past_limit = observation.held_back() && passed != limits_.end();
  if (anomaly_open_ && (!past_limit || anomaly_past_limit_)) return;
  if (anomaly_open_) events.push_back(Ending(EventKind::kAnomaly, "a graver anomaly follows"));
  anomaly_open_ = true;
  anomaly_past_limit_ = past_limit;
  ++counters.anomalies;
  std::string detail =
      fmt::format("read {:.7g} where {:.7g} was expected", observation.reading, observation.expected);
  if (past_limit)
    detail += fmt::format("; it passed the limit of {}, but may be a glitch", passed->alarm.limit());
  events.push_back({.kind = EventKind::kAnomaly,
                    .detail = std::move(detail),
                    .value = observation.reading,
                    .expected = observation.expected});
}

void Monitor::NoteSlot(const Observation& observation, const SlotSeries& series, bool hold,
                       StreamCounters& counters, std::vector<Event>& events) {
  for (Limit& limit : limits_) limit.alarm.EndSlot(observation.reading);
  const bool was_changing = change_.active();
  observation.held_back() ? stale_.NoteEmpty(1) : stale_.NoteReading(observation.reading, !hold);
  // A suspect's error would teach the detectors to expect more of its kind.
  if (observation.held_back()) {
    anomaly_.Raise();
  } else if (observation.comparable && !stale()) {
    const double error = std::abs(observation.reading - observation.expected);
    const double resolution = ErrorResolution(series.screen().range(), series.level());
    anomaly_.Note(error, resolution);
    change_.Note(error, resolution);
  } else {
    anomaly_.Pass();
  }
  if (observation.verdict == Verdict::kNewRegime) change_.Declare();

  // During a change every reading surprises, so only suspects are news.
  if (anomaly_open_ && !anomaly_.active()) {
    anomaly_open_ = false;
    events.push_back(Ending(EventKind::kAnomaly, "readings follow the forecast again"));
  } else if (anomaly_.just_raised() && (!was_changing || observation.held_back())) {
    RaiseAnomaly(observation, counters, events);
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

void Monitor::NotePastSlot(double value, double least, double most) {
  for (Limit& limit : limits_) {
    const bool above = limit.alarm.side() == AlarmSide::kAbove;
    limit.alarm.overshoots().Add(above ? most - value : value - least);
  }
}

void Monitor::ForgetOvershoots() {
  for (Limit& limit : limits_) limit.alarm.overshoots() = {};
}

void Monitor::ForgetErrors() {
  anomaly_.Rescale();
  change_.Rescale();
  assessed_origin_.reset();
}

void Monitor::Assess(const SlotSeries& series, const Forecaster& forecaster, bool ready,
                     double least_probability, uint64_t stride) {
  if (series.readings() == 0 || !IsInformed(series)) {
    // There is no forecast to go by, but a reading past a limit needs none.
    for (Limit& limit : limits_) {
      if (!limit.alarm.IsCurrent(series)) limit.alarm.Assess(series, nullptr, 0, least_probability);
    }
    return assessed_origin_.reset();
  }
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
  const bool dropping = stale_.cause() == StaleWatch::Cause::kDropping;
  if (stale_open_ && dropping && !dropping_told_) {
    stale_open_ = false;
    events.push_back(Ending(EventKind::kStale, "samples come again"));
  }
  if (stale() != stale_open_) {
    stale_open_ = !stale_open_;
    dropping_told_ = dropping;
    events.push_back({.kind = EventKind::kStale,
                      .ended = !stale_open_,
                      .detail = Describe(stale_.cause()),
                      .drops_input = dropping});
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
  // Readings that get no slot, or that the screen holds back, still show a limit to be passed.
  const StaleWatch::Cause cause = stale_.cause();
  const bool hears = cause != StaleWatch::Cause::kSilent && cause != StaleWatch::Cause::kFrozen;
  for (const Limit& limit : limits_) {
    const bool known = IsInformed(series) || (hears && limit.alarm.heard_pass());
    out.push_back(limit.alarm.Report(series.history().end(), known && limit.alarm.credible()));
  }
}

void Monitor::Limit::Transfer(Archive& archive) { archive(1, alarm)(2, open); }

void Monitor::Transfer(Archive& archive) {
  archive(1, anomaly_)(2, change_)(3, stale_)(5, limits_)(6, assessed_origin_)(7, assessed_ready_)(
      8, anomaly_open_)(9, stale_open_)(10, anomaly_past_limit_)(11, dropping_told_);
  archive.Require(limits_.size() <= 2, "the monitor is out of range");
}

}  // namespace takens
