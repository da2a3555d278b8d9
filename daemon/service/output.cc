#include "service/output.h"

#include <spdlog/spdlog.h>

#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "transport/wall_clock.h"
#include "wire/encoder.h"

namespace takens {
namespace {

size_t LargestMessageBytes(const Config& config) {
  constexpr size_t kOverheadBytes = 300;
  return config.streams.largest_forecast() * sizeof(double) + kOverheadBytes;
}

Encoder& ThreadEncoder() {
  thread_local Encoder encoder;
  return encoder;
}

}  // namespace

Output::Output(ZeromqContext& context, const Config& config) {
  if (const auto& endpoint = config.daemon.startup.publish) {
    publisher_.emplace(context, *endpoint, config.daemon.startup.publish_queue, LargestMessageBytes(config));
  }
}

void Output::OnForecast(std::string_view stream, const Forecast& forecast) {
  if (!enabled()) return;
  const auto [topic, payload] = ThreadEncoder().Encode(stream, forecast);
  Send(OutputKind::kForecast, stream, topic, payload);
}

void Output::OnEvent(std::string_view stream, const Event& event) {
  if (spdlog::should_log(spdlog::level::debug)) spdlog::debug("stream {}: {}", Quoted(stream), event.detail);
  if (event.drops_input) OnLoss(stream, event.detail);
  events_.Add(stream, event, WallTimeNs());
  if (!enabled()) return;
  const auto [topic, payload] = ThreadEncoder().Encode(stream, event, WallTimeNs());
  Send(OutputKind::kEvent, stream, topic, payload);
}

void Output::Relay(OutputKind kind, std::string_view stream, std::string_view message) {
  std::string topic;
  MakeTopic(kind == OutputKind::kForecast ? kForecastTopic : kEventTopic, stream, topic);
  Send(kind, stream, topic, message);
}

void Output::Send(OutputKind kind, std::string_view stream, std::string_view topic,
                  std::string_view message) {
  if (publisher_) publisher_->Send(topic, message);
  if (mqtt_.enabled()) mqtt_.Send(kind, message);
  if (kafka_ != nullptr) kafka_->Send(kind, stream, message);
}

void Output::OnBackfill(std::string_view stream, const BackfillReport& report) {
  const std::optional<std::string> more = backfill_log_.Admit();
  if (!more) return;
  spdlog::info("stream {}: a backfill kept {} rows and discarded {}{}{}{}", Quoted(stream), report.kept,
               report.discarded(), report.refusal.empty() ? "" : ": ", report.refusal, *more);
}

void Output::OnLoss(std::string_view stream, std::string_view what) {
  if (const auto more = loss_log_.Admit())
    spdlog::warn("stream {}: {}{}", Quoted(stream), Printable(what), *more);
}

void Output::LogChange(const MqttPublisher::Status& status) {
  const std::optional<std::string> more = mqtt_log_.Admit();
  if (!more) return;
  if (status.problem.empty()) return spdlog::info("{}: publishing{}", status.url, *more);
  spdlog::warn("{}: not publishing, since {}{}", status.url, status.problem, *more);
}

void Output::LogRefusal(const std::string& topic, std::string_view reason) {
  if (const auto more = mqtt_refusal_log_.Admit())
    spdlog::warn("the MQTT broker refused a message on {}, which is dropped: {}{}", Quoted(topic), reason,
                 *more);
}

void Output::Describe(v1::DaemonStatus& status) const {
  status.set_publish_endpoint(Printable(endpoint()));
  (*status.mutable_counters())["cut_subscribers"] = publisher_ ? publisher_->cut_subscribers() : 0;
  const MqttPublisher::Status mqtt = mqtt_.status();
  if (mqtt.url.empty()) return;
  auto& counters = *status.mutable_counters();
  counters["mqtt_connected"] = mqtt.problem.empty();
  counters["mqtt_published"] = mqtt.published;
  counters["mqtt_dropped_forecasts"] = mqtt.dropped.forecasts;
  counters["mqtt_dropped_events"] = mqtt.dropped.events;
  counters["mqtt_refused"] = mqtt.dropped.refused;
  if (!mqtt.problem.empty())
    status.add_problems(fmt::format("not publishing to {}, since {}", mqtt.url, mqtt.problem));
}

void Output::Tick() {
  if (!publisher_) return;
  publisher_->Tidy();
  const uint64_t cuts = publisher_->cut_subscribers();
  if (logged_cuts_.exchange(cuts) == cuts) return;
  if (const auto more = cut_log_.Admit())
    spdlog::warn("disconnected subscribers that had stopped reading, {} in all, to free their queues{}", cuts,
                 *more);
}

}  // namespace takens
