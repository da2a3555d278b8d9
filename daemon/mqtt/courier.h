#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "mqtt/outbox.h"
#include "mqtt/quarantine.h"
#include "mqtt/session.h"
#include "mqtt/settings.h"

namespace takens {

// Takes the outbox's messages to a broker as JSON, through one session after another. It gives up on those
// that the broker refuses, so that they hold up no others.
class Courier {
 public:
  using Clock = Outbox::Clock;
  using OnRefusal = std::function<void(const std::string& topic, std::string_view reason)>;

  Courier(Outbox& outbox, OnRefusal on_refusal) : outbox_(outbox), on_refusal_(std::move(on_refusal)) {}

  // For each new session. What the one before left unconfirmed goes again. `settings` must outlast it.
  void Begin(MqttSession& session, const MqttOutputSettings& settings);
  // Returns whether it stopped only to let the connection be served. Throws as the session does.
  bool SendSome(MqttSession& session);

  bool idle() const { return outbox_.empty() && unconfirmed_.empty(); }
  // Any thread may call this.
  uint64_t published() const { return published_; }

 private:
  struct Unconfirmed {
    Outbox::Item item;
    std::string topic;
    bool alone = false;  // Nothing follows until it is confirmed.
    std::optional<int> id;
    Clock::time_point sent_at;
  };

  void Send(MqttSession& session, Outbox::Item item, const std::string& topic, const std::string& json);
  void Confirm(int id, std::string_view refusal);
  void GiveUpOnIgnored(MqttSession& session);
  void Refuse(OutputKind kind, const std::string& topic, std::string_view reason);

  Outbox& outbox_;
  const OnRefusal on_refusal_;
  const MqttOutputSettings* settings_ = nullptr;
  std::deque<Unconfirmed> unconfirmed_;
  Quarantine quarantine_;
  bool has_sent_ = false;       // In this session.
  size_t doubted_events_ = 0;   // At the front of the outbox, since a break left them unconfirmed.
  std::optional<int> echo_id_;  // Asked for since an event is overdue.
  Clock::time_point echo_at_;
  bool echoed_ = false;
  std::atomic<uint64_t> published_ = 0;
};

}  // namespace takens
