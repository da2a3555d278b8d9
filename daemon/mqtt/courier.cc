#include "mqtt/courier.h"

#include <algorithm>
#include <utility>

#include "takens/v1/takens.pb.h"
#include "wire/json.h"

namespace takens {

void Courier::Begin(MqttSession& session, const MqttOutputSettings& settings) {
  settings_ = &settings;
  const Clock::time_point now = Clock::now();
  if (std::exchange(has_sent_, false)) quarantine_.NoteBreak(now);
  if (unconfirmed_.size() == 1 && unconfirmed_[0].alone && quarantine_.Blame(unconfirmed_[0].topic, now)) {
    Refuse(unconfirmed_[0].item.kind, unconfirmed_[0].topic, "it hangs up at that message");
    unconfirmed_.clear();
  }
  for (; !unconfirmed_.empty(); unconfirmed_.pop_back()) {
    Outbox::Item& item = unconfirmed_.back().item;
    doubted_events_ += item.kind == OutputKind::kEvent;
    outbox_.PutBack(std::move(item));
  }
  echo_id_.reset();
  echoed_ = false;
  session.SetOnConfirmed(std::bind_front(&Courier::Confirm, this));
}

bool Courier::SendSome(MqttSession& session) {
  constexpr int kBurstMessages = 64;
  v1::Forecast forecast;
  v1::Event event;
  std::string json;
  const auto write = [&](auto& message, const Outbox::Item& item) {
    message.ParseFromString(item.message);
    json.clear();
    AppendJson(json, message);
    return OutputTopic(settings_->broker.url.topic, item.kind, message.stream());
  };

  GiveUpOnIgnored(session);
  for (int i = 0; i < kBurstMessages; ++i) {
    if (session.congested() || (!unconfirmed_.empty() && unconfirmed_.back().alone)) return false;
    const Clock::time_point now = Clock::now();
    std::optional<Outbox::Item> item = outbox_.Take(unconfirmed_.size() < session.window(), now);
    if (!item) return false;
    const bool is_forecast = item->kind == OutputKind::kForecast;
    const std::string topic = is_forecast ? write(forecast, *item) : write(event, *item);
    if (!session.Fits(topic, json)) {
      Refuse(item->kind, topic, "the message is over its size limit");
    } else if (is_forecast && quarantine_.Bars(topic, now)) {
      Refuse(item->kind, topic, "it hangs up at that topic");
    } else {
      Send(session, *std::move(item), topic, json);
    }
  }
  return true;
}

void Courier::Send(MqttSession& session, Outbox::Item item, const std::string& topic,
                   const std::string& json) {
  const bool is_event = item.kind == OutputKind::kEvent;
  const bool doubted = is_event && doubted_events_ > 0;
  doubted_events_ -= doubted;
  const bool alone = quarantine_.MustGoAlone(topic) || doubted;
  has_sent_ = true;
  // Noted first, in case the connection fails in the call.
  if (is_event || alone) unconfirmed_.push_back({std::move(item), topic, alone, std::nullopt, Clock::now()});
  const std::optional<int> id =
      session.Publish(topic, json, /*confirmed=*/is_event, !is_event && settings_->retain);
  if (is_event || alone) unconfirmed_.back().id = id ? *id : session.RequestEcho();
  ++published_;
}

void Courier::Confirm(int id, std::string_view refusal) {
  echoed_ = echoed_ || id == echo_id_;
  const auto sent = std::ranges::find(unconfirmed_, id, &Unconfirmed::id);
  if (sent == unconfirmed_.end()) return;
  if (sent->alone) quarantine_.Acquit(sent->topic);
  if (!refusal.empty()) Refuse(sent->item.kind, sent->topic, refusal);
  unconfirmed_.erase(sent);
}

// A broker may also refuse by never answering. That differs from a stall in that it answers what came later.
void Courier::GiveUpOnIgnored(MqttSession& session) {
  const auto overdue = [&] {
    return !unconfirmed_.empty() && Clock::now() - unconfirmed_.front().sent_at > settings_->broker.timeout;
  };
  if (!overdue()) {
    echo_id_.reset();
    echoed_ = false;
  } else if (!echo_id_) {
    echo_id_ = session.RequestEcho();
    echo_at_ = Clock::now();
  } else if (echoed_) {
    for (; overdue() && unconfirmed_.front().sent_at < echo_at_; unconfirmed_.pop_front())
      Refuse(unconfirmed_.front().item.kind, unconfirmed_.front().topic, "it never confirms that message");
    for (Unconfirmed& rest : unconfirmed_) rest.alone = false;
    // The library would keep their places in its window for good.
    throw std::runtime_error("it left a message unconfirmed");
  }
}

void Courier::Refuse(OutputKind kind, const std::string& topic, std::string_view reason) {
  outbox_.CountRefusal(kind);
  on_refusal_(topic, reason);
}

}  // namespace takens
