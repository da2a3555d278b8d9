#pragma once

#include "archive/archive.h"
#include "series/calendar_step.h"
#include "text/timestamp.h"
#include "unit/stream/rig.h"

namespace takens {

// A value for each time. NaN means that the sensor sends nothing.
using Timetable = std::function<double(int64_t)>;

inline int64_t At(std::string_view date, const TimeZone& zone = {}) {
  return ParseTime(date, std::nullopt, zone).value();
}
inline TimeZone Zone(std::string_view name) { return TimeZone::Load(name).value(); }
inline double HourOf(int64_t time_ns, const TimeZone& zone = {}) {
  return static_cast<double>(LocalTime(zone, time_ns).time_of_day_ns) / kHourNs;
}

// 100 from 08:00 to 18:00 on working days, and otherwise 20. Monday is day 0.
inline Timetable Office(const TimeZone& zone = {}, int first_day_off = 5) {
  return [=](int64_t time_ns) {
    const int since_day_off = (LocalTime(zone, time_ns).date + 10 - first_day_off) % 7;
    return since_day_off >= 2 && HourOf(time_ns, zone) >= 8 && HourOf(time_ns, zone) < 18 ? 100.0 : 20.0;
  };
}

inline double Sunlight(int64_t time_ns) {
  return std::max(std::round(4000 * std::sin(std::numbers::pi * (HourOf(time_ns) - 6) / 12)), 0.0);
}

// A stream whose sensor keeps a steady step.
struct TimedRig : Rig {
  TimedRig(StreamSettings settings, int64_t start_ns, int64_t step_ns,
           Training training = Training::kLockstep)
      : Rig(std::move(settings), training), next_ns(start_ns), step_ns(step_ns) {}

  void RunUntil(int64_t end_ns, const Timetable& timetable, double noise = 0) {
    for (; next_ns < end_ns; next_ns += step_ns) {
      if (const double value = timetable(next_ns); !std::isnan(value))
        Add(value + noise * Noise(next_ns / step_ns), next_ns);
    }
  }

  double WorstError(const Timetable& truth) const {
    const Forecast forecast = Predict();
    double worst = 0;
    for (int64_t time_ns = *forecast.start_time_ns; const double value : forecast.prediction.values) {
      worst = std::max(worst, std::abs(value - truth(time_ns)));
      time_ns += *forecast.step_ns;
    }
    return worst;
  }

  int64_t StartsSince(EventKind kind, int64_t time_ns) const {
    return std::ranges::count_if(events, [&](const Event& event) {
      return event.kind == kind && !event.ended && event.time_ns >= time_ns;
    });
  }

  // From its saved state alone.
  Stream Restored() const {
    Stream restored = LoadSeries(Archive::Save(stream), Training::kLockstep);
    restored.LoadModels(stream.SaveModels());
    return restored;
  }

  int64_t next_ns;
  int64_t step_ns;
};

inline const int64_t kMondayNs = At("2024-01-01");
inline constexpr int64_t kQuarterNs = 15 * kMinuteNs;

inline int64_t Day(double days) { return kMondayNs + std::llround(days * 1440) * kMinuteNs; }

}  // namespace takens
