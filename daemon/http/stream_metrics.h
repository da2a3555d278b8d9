#pragma once

#include <array>
#include <string>

#include "engine/report.h"
#include "http/metric_family.h"
#include "http/metrics_settings.h"

namespace takens {

// The gauges of streams, gathered over one walk. Only the streams that the settings choose, and those with
// an alarm, get series of their own.
class StreamMetrics {
 public:
  explicit StreamMetrics(MetricsSettings settings) : settings_(std::move(settings)) {}

  // Counts the stream, and returns whether Add needs its report.
  bool Count(const StreamSummary& summary);
  void Add(const StreamReport& report);
  void AppendTo(std::string& out) const;

 private:
  bool ShowsForecast(std::string_view stream, bool has_alarm) const;
  void AddAlarm(const std::string& stream, const Alarm& alarm, std::optional<int64_t> step_ns);
  void AddForecast(const std::string& stream, const Forecast& forecast);

  const MetricsSettings settings_;
  std::array<uint64_t, 3> streams_in_state_ = {};

  MetricFamily state_{"stream_state", "1 for the state that a stream is in, and 0 for the others."};
  MetricFamily value_{"stream_value", "A stream's latest reading."};
  MetricFamily anomaly_{"stream_anomaly", "Whether a stream's readings are departing from its forecast."};
  MetricFamily skilful_{"stream_skilful_steps",
                        "Steps ahead over which a stream has lately beaten a naive forecast."};
  MetricFamily forecast_{"forecast", "The forecast at a lead."};
  MetricFamily lower_{"forecast_lower", "The lower bound of a band at a lead."};
  MetricFamily upper_{"forecast_upper", "The upper bound of a band at a lead."};
  MetricFamily alarm_state_{"alarm_state", "1 for the state that an alarm is in, and 0 for the others."};
  MetricFamily limit_{"alarm_limit", "The limit that an alarm warns of."};
  MetricFamily probability_{"alarm_probability", "The probability of passing the limit within the horizon."};
  MetricFamily steps_left_{"alarm_time_to_limit_steps",
                           "Steps from the latest reading to the likely crossing."};
  MetricFamily seconds_left_{"alarm_time_to_limit_seconds",
                             "Seconds from the latest reading to the likely crossing."};
};

}  // namespace takens
