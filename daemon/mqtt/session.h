#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "mqtt/settings.h"
#include "transport/inlet.h"
#include "transport/wakeup.h"

namespace takens {

// One connection to a broker, in MQTT 3.1.1 with a clean session, driven by the thread that made it. Any call
// throws std::runtime_error, with the cause, once the connection has failed. Nothing waits past `stop`.
class MqttSession {
 public:
  // Returns once the broker has accepted the login.
  MqttSession(const MqttBroker& broker, const Wakeup& wakeup, std::stop_token stop);
  MqttSession(const MqttSession&) = delete;
  MqttSession& operator=(const MqttSession&) = delete;
  ~MqttSession();

  // Returns once the broker has granted it.
  void Subscribe(const std::string& filter, std::function<void(const Delivery&)> on_message);

  // Returns the message's id. With `confirmed` it is QoS 1, and the id comes to the handler below when the
  // broker has the message.
  int Publish(const std::string& topic, std::string_view payload, bool confirmed, bool retain);
  void OnPublished(std::function<void(int id)> handler);
  // The socket is full, and the library would queue further messages without limit.
  bool congested() const;

  // Reads, writes and keeps the connection alive. If `wait`, it first waits for the broker or the wakeup.
  void Serve(bool wait = true);

 private:
  struct Client;

  void Dial();
  void Await(const std::function<bool()>& answered);

  const MqttBroker& broker_;
  const Wakeup& wakeup_;
  const std::stop_token stop_;
  std::shared_ptr<Client> client_;
};

// Gives `use` one session after another until `stop`, pausing for longer as failures repeat. `use` returns
// only to stop. The causes are safe for a log.
void KeepConnected(const MqttBroker& broker, const Wakeup& wakeup, const std::stop_token& stop,
                   const std::function<void(MqttSession&)>& use,
                   const std::function<void(const std::string& cause)>& on_failure);

}  // namespace takens
