#include "mqtt/subscription.h"

#include <pthread.h>

#include "mqtt/session.h"

namespace takens {

MqttSubscription::MqttSubscription(MqttBroker broker, const OwnTopics& own_topics, size_t max_message_bytes)
    : broker_(std::move(broker)),
      own_topics_(own_topics),
      max_message_bytes_(max_message_bytes),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void MqttSubscription::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "mqtt-in");
  const auto listen = [&](MqttSession& session) {
    session.Subscribe(broker_.url.topic, [this](const Delivery& message) { Receive(message); });
    Push({News::Kind::kUp});
    while (!stop.stop_requested()) session.Serve();
  };
  KeepConnected(broker_, stopping_, stop, listen,
                [this](const std::string& cause) { Push({News::Kind::kDown, cause}); });
}

void MqttSubscription::Receive(const Delivery& message) {
  // An empty message is how MQTT clears a retained one.
  if (message.payload.empty() || own_topics_.Contains(message.topic)) return;
  const std::string refusal = SizeRefusal(message.payload.size(), max_message_bytes_);
  Push({.kind = refusal.empty() ? News::Kind::kMessage : News::Kind::kRefused,
        .text = refusal.empty() ? std::string(message.payload) : refusal,
        .topic = std::string(message.topic),
        .arrival_ns = message.arrival_ns,
        .retained = message.retained});
}

void MqttSubscription::Push(News news) {
  constexpr size_t kMaxQueuedBytes = 32 << 20;
  const std::scoped_lock lock(mutex_);
  if (news.kind != News::Kind::kUp && news.kind != News::Kind::kDown && queued_bytes_ > kMaxQueuedBytes) {
    ++overflow_;
    return;
  }
  if (queue_.empty()) readable_.Raise();
  queued_bytes_ += news.bytes();
  queue_.push_back(std::move(news));
}

std::optional<MqttSubscription::News> MqttSubscription::Pop() {
  const std::scoped_lock lock(mutex_);
  if (queue_.empty()) {
    readable_.Clear();
    return std::nullopt;
  }
  News news = std::move(queue_.front());
  queue_.pop_front();
  queued_bytes_ -= news.bytes();
  return news;
}

Inlet::Burst MqttSubscription::Read(InletListener& listener) {
  if (const uint64_t lost = overflow_.exchange(0)) listener.OnOverflow(lost);
  Burst burst;
  while (!burst.full()) {
    const std::optional<News> news = Pop();
    burst.more = news.has_value();
    if (!news) break;
    if (news->kind == News::Kind::kUp) {
      listener.OnConnected();
    } else if (news->kind == News::Kind::kDown) {
      listener.OnDisconnected(news->text);
    } else {
      ++burst.messages;
      burst.bytes += news->text.size();
      const std::string_view cause =
          news->kind == News::Kind::kRefused
              ? news->text
              : listener.OnMessage({news->topic, news->text, news->arrival_ns, news->retained});
      if (!cause.empty()) listener.OnMalformed(cause, news->topic);
    }
  }
  return burst;
}

}  // namespace takens
