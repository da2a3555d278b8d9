#include "mqtt/publisher.h"

#include <pthread.h>

#include "mqtt/session.h"
#include "takens/v1/takens.pb.h"
#include "text/printable.h"
#include "wire/json.h"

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
  return {settings_ ? Printable(settings_->broker.url.ToString()) : "", problem_, published_,
          outbox_.losses()};
}

void MqttPublisher::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "mqtt-out");
  KeepConnected(
      settings_->broker, wakeup_, stop, [&](MqttSession& session) { Deliver(session, stop); },
      [this](const std::string& cause) { SetProblem(cause); });
}

void MqttPublisher::Deliver(MqttSession& session, const std::stop_token& stop) {
  for (; !unconfirmed_.empty(); unconfirmed_.pop_back())
    outbox_.PutBack(std::move(unconfirmed_.back().event));
  session.OnPublished([this](int id) {
    std::erase_if(unconfirmed_, [id](const Unconfirmed& sent) { return sent.id == id; });
  });
  SetProblem("");
  while (!stop.stop_requested()) session.Serve(/*wait=*/!PublishSome(session));

  // The daemon has two seconds to stop, and most of them are for saving.
  const auto deadline = Outbox::Clock::now() + std::chrono::milliseconds(150);
  while ((!outbox_.empty() || !unconfirmed_.empty() || session.congested()) &&
         Outbox::Clock::now() < deadline) {
    if (!PublishSome(session)) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    session.Serve(/*wait=*/false);
  }
}

bool MqttPublisher::PublishSome(MqttSession& session) {
  constexpr int kBurstMessages = 64;
  constexpr size_t kMaxUnconfirmed = 20;  // As many as the library sends ahead.
  v1::Forecast forecast;
  v1::Event event;
  std::string json;
  const auto publish = [&](auto& message, const Outbox::Item& item, bool confirmed, bool retain) {
    message.ParseFromString(item.message);
    json.clear();
    AppendJson(json, message);
    return session.Publish(OutputTopic(settings_->broker.url.topic, item.kind, message.stream()), json,
                           confirmed, retain);
  };

  for (int i = 0; i < kBurstMessages; ++i) {
    if (session.congested()) return false;
    std::optional<Outbox::Item> item =
        outbox_.Take(unconfirmed_.size() < kMaxUnconfirmed, Outbox::Clock::now());
    if (!item) return false;
    if (item->kind == OutputKind::kForecast) {
      publish(forecast, *item, /*confirmed=*/false, settings_->retain);
    } else {
      // Noted first, in case the connection fails in the call.
      Unconfirmed& sent = unconfirmed_.emplace_back(Unconfirmed{.event = *std::move(item)});
      const int id = publish(event, sent.event, /*confirmed=*/true, /*retain=*/false);
      unconfirmed_.back().id = id;
    }
    ++published_;
  }
  return true;
}

void MqttPublisher::SetProblem(const std::string& problem) {
  {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(problem_, problem) == problem) return;
  }
  on_change_(status());
}

}  // namespace takens
