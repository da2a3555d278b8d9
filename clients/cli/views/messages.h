#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stream/forecast.h"

namespace takens::v1 {
class Alarm;
class Event;
class Forecast;
}  // namespace takens::v1

// The daemon's messages, for people and for flat rows.

namespace takens::cli {

// As much of the message as rows show.
Forecast CurveOf(const v1::Forecast& message);

// Such as "clock_jump".
std::string KindOf(const v1::Event& event);
// "above" or "below", or nothing for an event that is not an alarm's.
std::string SideOf(const v1::Event& event);

// `state` is a v1::State.
std::string StateName(int state);

// "above 95: FIRING, 82% likely, in about 12 steps (1h)".
std::string AlarmLine(const v1::Alarm& alarm, std::optional<int64_t> step_ns);

// A counter of a DaemonStatus or a StreamStatus; 0 if it has none of that name.
uint64_t CountOf(const auto& counters, const std::string& name) {
  return counters.contains(name) ? counters.at(name) : 0;
}

// The step of a Forecast or a StreamStatus.
std::optional<int64_t> StepOf(const auto& message) {
  return message.has_step_ns() ? std::optional(message.step_ns()) : std::nullopt;
}

// What deserves attention in a Forecast or a StreamStatus: alarms that are not clear, an anomaly, a change.
std::string Concerns(const auto& message) {
  std::string text;
  const auto add = [&](const std::string& concern) { text += (text.empty() ? "" : "; ") + concern; };
  for (const auto& alarm : message.alarms()) {
    if (alarm.state() != alarm.STATE_CLEAR) add(AlarmLine(alarm, StepOf(message)));
  }
  if (message.anomaly()) add("anomaly");
  if (message.changing()) add("dynamics changing");
  return text;
}

// "19.2 [18.7, 19.9]": the forecast for one lead, from 1, with its narrowest band.
std::string LeadWithBand(const v1::Forecast& forecast, int lead);

// "2024-02-01T13:00:00Z  tank  ANOMALY started: ...".
std::string EventLine(const v1::Event& event);

}  // namespace takens::cli
