#include "wire/messages.h"

#include "takens/v1/takens.pb.h"

namespace takens {
namespace {

// The protocol's enumerations list the same values in the same order, after one for "unspecified".
template <class Wire, class Core>
constexpr Wire AfterUnspecified(Core value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}
static_assert(AfterUnspecified<v1::State>(StreamState::kStale) == v1::STATE_STALE);
static_assert(AfterUnspecified<v1::Alarm::Side>(AlarmSide::kBelow) == v1::Alarm::SIDE_BELOW);
static_assert(AfterUnspecified<v1::Event::Kind>(EventKind::kRateChange) == v1::Event::KIND_RATE_CHANGE);
static_assert(static_cast<v1::Alarm::State>(AlarmState::kFiring) == v1::Alarm::STATE_FIRING);

void Copy(const std::vector<double>& from, google::protobuf::RepeatedField<double>& to) {
  to.Add(from.data(), from.data() + from.size());
}

void ToMessage(const Alarm& alarm, v1::Alarm& message) {
  message.set_side(AfterUnspecified<v1::Alarm::Side>(alarm.side));
  message.set_limit(alarm.limit);
  message.set_state(static_cast<v1::Alarm::State>(alarm.state));
  message.set_probability(alarm.probability);
  if (!alarm.crossing) return;
  const auto& [likely, earliest, latest] = *alarm.crossing;
  message.set_likely_step(likely.step);
  message.set_earliest_step(earliest.step);
  message.set_latest_step(latest.step);
  if (likely.time_ns) message.set_likely_time_ns(*likely.time_ns);
  if (earliest.time_ns) message.set_earliest_time_ns(*earliest.time_ns);
  if (latest.time_ns) message.set_latest_time_ns(*latest.time_ns);
}

void ToMessage(const Accuracy& accuracy, v1::Accuracy& message) {
  Copy(accuracy.error, *message.mutable_error());
  Copy(accuracy.naive_error, *message.mutable_naive_error());
  Copy(accuracy.coverage, *message.mutable_coverage());
  for (const Accuracy::Share& share : accuracy.models) {
    v1::Accuracy::Model& model = *message.add_models();
    model.set_name(share.model);
    model.set_weight(share.weight);
  }
  message.set_skilful_steps(accuracy.skilful_steps);
}

void ToMessage(uint64_t id, const BackfillReport& report, v1::BackfillReport& message) {
  message.set_id(id);
  message.set_kept(report.kept);
  message.set_too_old(report.too_old);
  message.set_overlapping(report.overlapping);
  message.set_unusable(report.unusable);
  message.set_refusal(report.refusal);
}

}  // namespace

void ToMessage(std::string_view stream, const Forecast& forecast, v1::Forecast& message) {
  message.mutable_stream()->assign(stream);
  message.set_origin(forecast.origin);
  message.set_sequence(forecast.sequence);
  if (forecast.start_time_ns) message.set_start_time_ns(*forecast.start_time_ns);
  if (forecast.step_ns) message.set_step_ns(*forecast.step_ns);
  message.mutable_times_ns()->Add(forecast.times_ns.begin(), forecast.times_ns.end());
  Copy(forecast.prediction.values, *message.mutable_values());
  for (const Band& band : forecast.prediction.bands) {
    v1::Interval& interval = *message.add_intervals();
    interval.set_level(band.level);
    Copy(band.lower, *interval.mutable_lower());
    Copy(band.upper, *interval.mutable_upper());
  }
  message.set_skilful_steps(forecast.prediction.skilful_steps);
  message.set_model(forecast.prediction.model);
  message.set_state(AfterUnspecified<v1::State>(forecast.state));
  for (const Alarm& alarm : forecast.alarms) ToMessage(alarm, *message.add_alarms());
  message.set_anomaly(forecast.anomaly);
  message.set_changing(forecast.changing);
}

void ToMessage(std::string_view stream, const Event& event, int64_t now_ns, v1::Event& message) {
  message.mutable_stream()->assign(stream);
  message.set_time_ns(event.time_ns.value_or(now_ns));
  message.set_kind(AfterUnspecified<v1::Event::Kind>(event.kind));
  message.set_ended(event.ended);
  message.set_origin(event.origin);
  message.set_detail(event.detail);
  if (event.alarm) ToMessage(*event.alarm, *message.mutable_alarm());
  if (event.value) message.set_value(*event.value);
  if (event.expected) message.set_expected(*event.expected);
}

void ToMessage(const StreamReport& report, v1::StreamStatus& message) {
  const StreamStatus& status = report.status;
  message.set_stream(report.stream);
  message.set_state(AfterUnspecified<v1::State>(status.state));
  message.set_reason(status.reason);
  message.set_progress(status.progress);
  message.set_notice(status.notice);
  message.set_training(report.training);
  message.set_receipt(report.receipt);
  message.set_asleep(report.asleep);
  message.set_origin(status.origin);
  message.set_sequence(status.sequence);
  message.set_horizon_steps(status.horizon_steps);
  if (status.step_ns) message.set_step_ns(*status.step_ns);
  message.set_timezone(status.timezone);
  if (status.last_time_ns) message.set_last_time_ns(*status.last_time_ns);
  if (status.last_value) message.set_last_value(*status.last_value);
  message.set_history_steps(status.history_steps);
  message.set_observed_steps(status.observed_steps);
  for (const Alarm& alarm : status.alarms) ToMessage(alarm, *message.add_alarms());
  message.set_anomaly(status.anomaly);
  message.set_changing(status.changing);
  ToMessage(status.accuracy, *message.mutable_accuracy());
  Copy(report.levels, *message.mutable_accuracy()->mutable_levels());
  StreamCounters::ForEach(status.counters, [&](int /*number*/, const char* name, uint64_t count) {
    (*message.mutable_counters())[name] = count;
  });
  if (report.backfill) ToMessage(report.backfill->id, report.backfill->report, *message.mutable_backfill());
  if (report.forecast) ToMessage(report.stream, *report.forecast, *message.mutable_forecast());
}

}  // namespace takens
