#pragma once

#include <mosquitto.h>

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>

#include "mqtt/session.h"

namespace takens {

// The library's client for one attempt at a connection, and what its callbacks have reported.
struct MqttClient {
  // `version` is the library's number for the protocol.
  MqttClient(const MqttBroker& broker, int version);

  // These return the library's result. Connect blocks, and cannot be interrupted.
  int Connect(const HostPort& address, int keepalive_s) const;
  int Disconnect(bool expire_session) const;
  int Subscribe(const std::string& filter) const;

  bool IsSubscribed() const { return grants == (ShowsRetainFlags() ? 2 : 1); }

  // Call it straight after the library, whose results may refer to errno.
  std::string Explain(int result) const;
  void Check(int result) {
    if (result == MOSQ_ERR_SUCCESS) return;
    failure = result;
    throw std::runtime_error(Explain(result));
  }
  // Whether the login failed as it does at a broker that lacks this version: by a refusal, or a hang-up.
  bool VersionWasRefused() const;

  const bool is_v5;
  const bool is_lasting;
  std::unique_ptr<mosquitto, decltype(&mosquitto_destroy)> handle{nullptr, mosquitto_destroy};
  int failure = MOSQ_ERR_SUCCESS;
  std::optional<int> login_result;
  std::optional<int> granted_qos;
  int grants = 0;
  bool resumed = false;  // The broker had the session.
  int disconnect_reason = 0;
  std::string logged_error;  // The first. Only the log says what was wrong with TLS.
  uint64_t messages = 0;
  int latest_qos = 0;
  MqttSession::OnMessage on_message;
  MqttSession::OnConfirmed on_confirmed;

  // The broker's limits, which only MQTT 5 states.
  uint8_t max_qos = 1;
  uint8_t has_subscription_ids = 1;
  uint16_t receive_maximum = UINT16_MAX;
  uint32_t max_packet_bytes = UINT32_MAX;

  std::mutex dial_mutex;
  std::condition_variable_any dial_ended;
  std::optional<std::string> dial_error;  // Empty text for success.

 private:
  bool ShowsRetainFlags() const { return is_v5 && has_subscription_ids != 0; }
  void SetLogin(const MqttBroker& broker);
  void SetCallbacks() const;
};

}  // namespace takens
