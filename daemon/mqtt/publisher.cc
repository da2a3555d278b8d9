#include "mqtt/publisher.h"

#include <pthread.h>

#include "mqtt/session.h"
#include "text/printable.h"

namespace takens {

void MqttPublisher::Configure(const std::optional<MqttOutputSettings>& settings) {
  if (settings == settings_) return;
  thread_ = {};
  const std::scoped_lock lock(mutex_);
  settings_ = settings;
  problem_ = settings ? "it is still connecting" : "";
  enabled_ = settings.has_value();
  if (settings) thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void MqttPublisher::Send(OutputKind kind, std::string_view message) {
  if (outbox_.Post({kind, std::string(message), Outbox::Clock::now()})) wakeup_.Raise();
}

MqttPublisher::Status MqttPublisher::status() const {
  const std::scoped_lock lock(mutex_);
  return {settings_ ? Printable(settings_->broker.url.ToString()) : "", problem_, courier_.published(),
          outbox_.losses()};
}

void MqttPublisher::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "mqtt-out");
  KeepConnected(
      settings_->broker, wakeup_, stop, [&](MqttSession& session) { Deliver(session, stop); },
      [this](const std::string& cause) { SetProblem(cause); });
}

void MqttPublisher::Deliver(MqttSession& session, const std::stop_token& stop) {
  courier_.Begin(session, *settings_);
  SetProblem("");
  while (!stop.stop_requested()) session.Serve(/*wait=*/!courier_.SendSome(session));

  // The daemon has two seconds to stop, and most of them are for saving.
  const auto deadline = Outbox::Clock::now() + std::chrono::milliseconds(150);
  while ((!courier_.idle() || session.congested()) && Outbox::Clock::now() < deadline) {
    if (!courier_.SendSome(session)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    session.Serve(/*wait=*/false);
  }
}

void MqttPublisher::SetProblem(const std::string& problem) {
  {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(problem_, problem) == problem) return;
  }
  on_change_(status());
}

}  // namespace takens
