#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "mqtt/settings.h"
#include "transport/inlet.h"
#include "transport/wakeup.h"

namespace takens {

struct MqttClient;

// One connection to a broker, in MQTT 5 or else 3.1.1, driven by the thread that made it. Any call throws
// std::runtime_error, with the cause, once the connection has failed. Nothing waits past `stop`.
class MqttSession {
 public:
  // `acknowledged` says that the broker sent it at QoS 1, and will not send it again.
  using OnMessage = std::function<void(const Delivery& message, bool acknowledged)>;
  // `refusal` is the broker's reason, or empty.
  using OnConfirmed = std::function<void(int id, std::string_view refusal)>;

  // Returns once the broker has accepted the login. What it kept for a lasting session comes at once.
  MqttSession(const MqttBroker& broker, const Wakeup& wakeup, std::stop_token stop,
              const OnMessage& on_message);
  MqttSession(const MqttSession&) = delete;
  MqttSession& operator=(const MqttSession&) = delete;
  ~MqttSession();

  // Returns once the broker has granted it.
  void Subscribe(const std::string& filter);
  // Whether it is a lasting session that the broker did not have.
  bool IsNewLasting() const;
  // Has the broker drop a lasting session when this connection closes. Only MQTT 5 can.
  void ExpireOnClose() { expires_ = true; }

  // Whether it is within the size that the broker has said it takes.
  bool Fits(const std::string& topic, std::string_view payload) const;
  // With `confirmed` it is QoS 1 if the broker has that, and then the id returned comes to the handler.
  std::optional<int> Publish(const std::string& topic, std::string_view payload, bool confirmed, bool retain);
  // Returns an id that comes to the handler once the broker has read all that was sent before.
  int RequestEcho();
  void SetOnConfirmed(OnConfirmed handler);
  // How many messages may await confirmation.
  size_t window() const;
  bool has_published() const { return has_published_; }
  // The socket is full, and the library would queue further messages without limit.
  bool congested() const;

  // Reads, writes and keeps the connection alive. If `wait`, it first waits for the broker or the wakeup.
  void Serve(bool wait = true);

 private:
  void LogIn(int version, const OnMessage& on_message);
  void Dial();
  void Await(const std::function<bool()>& answered);

  const MqttBroker& broker_;
  const Wakeup& wakeup_;
  const std::stop_token stop_;
  std::shared_ptr<MqttClient> client_;
  bool expires_ = false;
  bool has_published_ = false;
};

// Gives `use` one session after another until `stop`, pausing for longer as failures repeat. `use` returns
// only to stop. The causes are safe for a log.
void KeepConnected(const MqttBroker& broker, const Wakeup& wakeup, const std::stop_token& stop,
                   const std::function<void(MqttSession&)>& use,
                   const std::function<void(const std::string& cause)>& on_failure,
                   const MqttSession::OnMessage& on_message = {});

}  // namespace takens
