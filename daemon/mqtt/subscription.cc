#include "mqtt/subscription.h"

#include <pthread.h>

#include "mqtt/session.h"

namespace takens {
namespace {

constexpr size_t kMaxQueuedBytes = 32 << 20;
// What has been acknowledged must be read before a stop, and this much takes about a tenth of a second.
constexpr size_t kMaxAcknowledgedBytes = 4 << 20;

}  // namespace

MqttSubscription::MqttSubscription(MqttBroker broker, const OwnTopics& own_topics, size_t max_message_bytes)
    : broker_(std::move(broker)),
      own_topics_(own_topics),
      max_message_bytes_(max_message_bytes),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void MqttSubscription::Configure(const MqttBroker& broker) {
  if (broker == broker_) return;
  thread_ = {};
  broker_ = broker;
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void MqttSubscription::Close(bool for_good) {
  closed_for_good_ = for_good;
  thread_.request_stop();
}

void MqttSubscription::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "mqtt-in");
  const auto listen = [&](MqttSession& session) {
    session.Subscribe(broker_.url.topic);
    if (session.IsNewLasting()) Push({Item::Kind::kNewSession});
    Push({Item::Kind::kUp});
    while (!stop.stop_requested()) session.Serve();
    if (closed_for_good_) session.ExpireOnClose();
  };
  KeepConnected(
      broker_, stopping_, stop, listen,
      [this](const std::string& cause) { Push({Item::Kind::kDown, cause}); },
      [&](const Delivery& message, bool acknowledged) { Receive(message, acknowledged, stop); });
}

void MqttSubscription::Receive(const Delivery& message, bool acknowledged, const std::stop_token& stop) {
  // An empty message is how MQTT clears a retained one.
  if (message.payload.empty() || own_topics_.Contains(message.topic)) return;
  const std::string refusal = SizeRefusal(message.payload.size(), max_message_bytes_);
  Push({.kind = refusal.empty() ? Item::Kind::kMessage : Item::Kind::kRefused,
        .text = refusal.empty() ? std::string(message.payload) : refusal,
        .topic = std::string(message.topic),
        .arrival_ns = message.arrival_ns,
        .retained = message.retained,
        .now_retained = message.now_retained},
       /*may_drop=*/!acknowledged);
  if (!acknowledged) return;
  std::unique_lock lock(mutex_);
  if (queued_bytes_ > kMaxAcknowledgedBytes)
    room_.wait(lock, stop, [this] { return queued_bytes_ <= kMaxAcknowledgedBytes / 2; });
}

void MqttSubscription::Push(Item item, bool may_drop) {
  const std::scoped_lock lock(mutex_);
  if (may_drop && queued_bytes_ > kMaxQueuedBytes) {
    ++overflow_;
    return;
  }
  if (queue_.empty()) readable_.Raise();
  queued_bytes_ += item.bytes();
  queue_.push_back(std::move(item));
}

std::optional<MqttSubscription::Item> MqttSubscription::Pop() {
  const std::scoped_lock lock(mutex_);
  if (queue_.empty()) {
    readable_.Clear();
    return std::nullopt;
  }
  Item item = std::move(queue_.front());
  queue_.pop_front();
  const bool was_full = queued_bytes_ > kMaxAcknowledgedBytes / 2;
  queued_bytes_ -= item.bytes();
  if (was_full && queued_bytes_ <= kMaxAcknowledgedBytes / 2) room_.notify_one();
  return item;
}

Inlet::Burst MqttSubscription::Read(InletListener& listener) {
  if (const uint64_t lost = overflow_.exchange(0)) listener.OnOverflow(lost);
  Burst burst;
  while (!burst.full()) {
    const std::optional<Item> item = Pop();
    burst.more = item.has_value();
    if (!item) break;
    if (item->kind == Item::Kind::kUp) {
      listener.OnConnected();
    } else if (item->kind == Item::Kind::kNewSession) {
      listener.OnNewSession();
    } else if (item->kind == Item::Kind::kDown) {
      listener.OnDisconnected(item->text);
    } else {
      ++burst.messages;
      burst.bytes += item->text.size();
      const std::string_view cause =
          item->kind == Item::Kind::kRefused
              ? item->text
              : listener.OnMessage({item->topic, item->text, item->arrival_ns, item->retained, std::nullopt,
                                    item->now_retained});
      if (!cause.empty()) listener.OnMalformed(cause, item->topic);
    }
  }
  return burst;
}

}  // namespace takens
