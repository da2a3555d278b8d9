#include "http/stream_metrics.h"

namespace takens {
namespace {

// In the order of their enumerations.
constexpr std::array kStreamStateLabels = {R"(state="warming_up")", R"(state="ready")", R"(state="stale")"};
constexpr std::array kAlarmStateLabels = {R"(state="unknown")", R"(state="clear")", R"(state="firing")"};

void AddStateSet(MetricFamily& family, const std::string& labels, const auto& states, auto present) {
  for (size_t i = 0; i < states.size(); ++i)
    family.Add(labels + ',' + states[i], i == static_cast<size_t>(present));
}

}  // namespace

bool StreamMetrics::ShowsForecast(std::string_view stream, bool has_alarm) const {
  return settings_.streams.empty() ? has_alarm : settings_.streams.Matches(stream);
}

bool StreamMetrics::Count(const StreamSummary& summary) {
  ++streams_in_state_[static_cast<size_t>(summary.state)];
  return summary.has_alarm || ShowsForecast(summary.stream, summary.has_alarm);
}

void StreamMetrics::Add(const StreamReport& report) {
  const StreamStatus& status = report.status;
  const std::string stream = Label("stream", report.stream);
  AddStateSet(state_, stream, kStreamStateLabels, status.state);
  if (status.last_value) value_.Add(stream, *status.last_value);
  anomaly_.Add(stream, status.anomaly);
  skilful_.Add(stream, status.accuracy.skilful_steps);
  for (const Alarm& alarm : status.alarms) AddAlarm(stream, alarm, status.step_ns);
  if (report.forecast && ShowsForecast(report.stream, !status.alarms.empty()))
    AddForecast(stream, *report.forecast);
}

void StreamMetrics::AddAlarm(const std::string& stream, const Alarm& alarm, std::optional<int64_t> step_ns) {
  const std::string labels =
      stream + ',' + Label("side", alarm.side == AlarmSide::kAbove ? "above" : "below");
  AddStateSet(alarm_state_, labels, kAlarmStateLabels, alarm.state);
  limit_.Add(labels, alarm.limit);
  if (alarm.state == AlarmState::kUnknown) return;
  probability_.Add(labels, alarm.probability);
  // A clear alarm has a likely time too, supposing an unlikely crossing. A rule must not act on that.
  const double steps =
      alarm.state == AlarmState::kFiring && alarm.crossing ? alarm.crossing->likely.step : HUGE_VAL;
  steps_left_.Add(labels, steps);
  if (step_ns) seconds_left_.Add(labels, steps * static_cast<double>(*step_ns) / 1e9);
}

void StreamMetrics::AddForecast(const std::string& stream, const Forecast& forecast) {
  const Prediction& prediction = forecast.prediction;
  std::vector<std::string> levels;
  for (const Band& band : prediction.bands) {
    AppendNumber(levels.emplace_back(",level=\""), band.level);
    levels.back() += '"';
  }
  for (const auto& [label, ahead] : settings_.leads) {
    if (ahead.is_duration() && !forecast.step_ns) continue;
    const size_t lead =
        ahead == Extent() ? prediction.values.size() : ahead.StepsOf(forecast.step_ns.value_or(1));
    if (lead > prediction.values.size()) continue;
    const std::string labels = stream + ',' + Label("lead", label);
    forecast_.Add(labels, prediction.values[lead - 1]);
    for (size_t i = 0; i < levels.size(); ++i) {
      const std::string band = labels + levels[i];
      lower_.Add(band, prediction.bands[i].lower[lead - 1]);
      upper_.Add(band, prediction.bands[i].upper[lead - 1]);
    }
  }
}

void StreamMetrics::AppendTo(std::string& out) const {
  MetricFamily streams("streams", "Streams in each state.");
  for (size_t i = 0; i < streams_in_state_.size(); ++i)
    streams.Add(kStreamStateLabels[i], streams_in_state_[i]);
  out += streams.text();
  for (const MetricFamily* family : {&state_, &value_, &anomaly_, &skilful_, &forecast_, &lower_, &upper_,
                                     &alarm_state_, &limit_, &probability_, &steps_left_, &seconds_left_}) {
    out += family->text();
  }
}

}  // namespace takens
