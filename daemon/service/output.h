#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "engine/sink.h"
#include "http/event_log.h"
#include "kafka/result_writer.h"
#include "mqtt/publisher.h"
#include "service/log_throttle.h"
#include "service_config/config.h"
#include "zeromq/publisher.h"

namespace takens {

namespace v1 {
class DaemonStatus;
}

// Carries the engine's results to the publish socket, the brokers and the log, on the thread that made them.
class Output final : public Sink {
 public:
  Output(ZeromqContext& context, const Config& config);

  void OnForecast(std::string_view stream, const Forecast& forecast) override;
  void OnEvent(std::string_view stream, const Event& event) override;
  void OnBackfill(std::string_view stream, const BackfillReport& report) override;
  void OnLoss(std::string_view stream, std::string_view what) override;
  void BeginBurst() override { Publisher::Hold(); }
  void EndBurst() override {
    if (publisher_) publisher_->Release();
  }

  // Publishes a serialised Forecast or Event that another process has made.
  void Relay(OutputKind kind, std::string_view stream, std::string_view message);

  // Call it before there is any output.
  void WriteTo(ResultWriter& kafka) { kafka_ = &kafka; }
  bool enabled() const { return publisher_ || kafka_ != nullptr || mqtt_.enabled(); }
  // Starts, moves or stops the output to an MQTT broker.
  void Configure(const Config& config) { mqtt_.Configure(config.mqtt_output); }
  // Any thread may call this.
  void Describe(v1::DaemonStatus& status) const;
  // Call several times a second, and after revoking a key. Any thread may.
  void Tick();
  // Empty if the socket is off.
  std::string endpoint() const { return publisher_ ? publisher_->endpoint() : ""; }
  const EventLog& events() const { return events_; }

 private:
  void Send(OutputKind kind, std::string_view stream, std::string_view topic, std::string_view message);
  void LogChange(const MqttPublisher::Status& status);
  void LogRefusal(const std::string& topic, std::string_view reason);

  std::optional<Publisher> publisher_;
  ResultWriter* kafka_ = nullptr;
  EventLog events_;
  LogThrottle backfill_log_;
  LogThrottle loss_log_;
  LogThrottle cut_log_;
  std::atomic<uint64_t> logged_cuts_ = 0;
  LogThrottle mqtt_log_;
  LogThrottle mqtt_refusal_log_;
  MqttPublisher mqtt_{[this](const MqttPublisher::Status& status) { LogChange(status); },
                      std::bind_front(&Output::LogRefusal, this)};
};

}  // namespace takens
