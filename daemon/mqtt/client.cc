#include "mqtt/client.h"

#include <fmt/format.h>
#include <mqtt_protocol.h>
#include <netdb.h>

#include <random>

#include "transport/wall_clock.h"

namespace takens {
namespace {

// Outlasts a holiday, and yet frees the broker of a daemon that never comes back.
constexpr std::chrono::seconds kSessionExpiry = std::chrono::weeks(2);

// A subscription that shows the senders' retain flags cannot tell their messages from those that subscribing
// brings. So it is made twice, and only the first brings any. These are its identifiers.
constexpr uint32_t kOpeningId = 1;
constexpr uint32_t kLiveId = 2;

MqttClient& ClientOf(void* self) { return *static_cast<MqttClient*>(self); }

auto ExpiryProperty(std::chrono::seconds expiry) {
  mosquitto_property* list = nullptr;
  mosquitto_property_add_int32(&list, MQTT_PROP_SESSION_EXPIRY_INTERVAL, expiry.count());
  const auto free_list = [](mosquitto_property* all) { mosquitto_property_free_all(&all); };
  return std::unique_ptr<mosquitto_property, decltype(free_list)>(list);
}

// In the same words for both versions.
const char* DescribeLogin(int result) {
  if (result == MQTT_RC_BAD_USERNAME_OR_PASSWORD) result = CONNACK_REFUSED_BAD_USERNAME_PASSWORD;
  if (result == MQTT_RC_NOT_AUTHORIZED) result = CONNACK_REFUSED_NOT_AUTHORIZED;
  return result < MQTT_RC_UNSPECIFIED ? mosquitto_connack_string(result) : mosquitto_reason_string(result);
}

}  // namespace

MqttClient::MqttClient(const MqttBroker& broker, int version)
    : is_v5(version == MQTT_PROTOCOL_V5), is_lasting(broker.session.has_value()) {
  [[maybe_unused]] static const int initialised = mosquitto_lib_init();
  // Every broker must take 23 letters and digits. A shared id would make two clients evict each other.
  std::random_device random;
  const uint64_t id = broker.session.value_or(uint64_t{random()} << 32 | random());
  handle.reset(mosquitto_new(fmt::format("takens{:016x}", id).c_str(), !is_lasting, this));
  if (!handle) Check(MOSQ_ERR_ERRNO);
  mosquitto_int_option(handle.get(), MOSQ_OPT_PROTOCOL_VERSION, version);
  mosquitto_int_option(handle.get(), MOSQ_OPT_TCP_NODELAY, 1);
  // With the default of 20, a burst would overflow the broker's queue while it waits for receipts.
  mosquitto_int_option(handle.get(), MOSQ_OPT_RECEIVE_MAXIMUM, UINT16_MAX);
  SetLogin(broker);
  SetCallbacks();
}

void MqttClient::SetLogin(const MqttBroker& broker) {
  mosquitto* const mqtt = handle.get();
  const MqttLogin& login = broker.login;
  const auto or_null = [](const std::string& text) { return text.empty() ? nullptr : text.c_str(); };
  Check(mosquitto_username_pw_set(mqtt, or_null(login.user), or_null(login.password)));
  if (broker.url.tls) {
    const auto never_prompt = [](char*, int, int, void*) { return 0; };
    Check(mosquitto_int_option(mqtt, MOSQ_OPT_TLS_USE_OS_CERTS, login.ca_file.empty()));
    const char* const ca_folder = login.ca_file.empty() ? "/etc/ssl/certs" : nullptr;
    if (mosquitto_tls_set(mqtt, or_null(login.ca_file.native()), ca_folder, or_null(login.cert_file.native()),
                          or_null(login.key_file.native()), never_prompt) != MOSQ_ERR_SUCCESS)
      throw std::runtime_error("a certificate or key file can no longer be read");
  }
}

void MqttClient::SetCallbacks() const {
  mosquitto* const mqtt = handle.get();
  mosquitto_log_callback_set(mqtt, [](mosquitto*, void* self, int level, const char* line) {
    if (level == MOSQ_LOG_ERR && ClientOf(self).logged_error.empty()) ClientOf(self).logged_error = line;
  });
  mosquitto_connect_v5_callback_set(
      mqtt, [](mosquitto*, void* self, int result, int flags, const mosquitto_property* all) {
        MqttClient& client = ClientOf(self);
        client.login_result = result;
        client.resumed = (flags & 1) != 0;
        mosquitto_property_read_byte(all, MQTT_PROP_SUBSCRIPTION_ID_AVAILABLE, &client.has_subscription_ids,
                                     false);
        mosquitto_property_read_byte(all, MQTT_PROP_MAXIMUM_QOS, &client.max_qos, false);
        mosquitto_property_read_int16(all, MQTT_PROP_RECEIVE_MAXIMUM, &client.receive_maximum, false);
        mosquitto_property_read_int32(all, MQTT_PROP_MAXIMUM_PACKET_SIZE, &client.max_packet_bytes, false);
      });
  mosquitto_disconnect_callback_set(mqtt, [](mosquitto*, void* self, int reason) {
    if (reason >= MQTT_RC_UNSPECIFIED) ClientOf(self).disconnect_reason = reason;
  });
  mosquitto_subscribe_callback_set(mqtt, [](mosquitto*, void* self, int, int, const int* granted) {
    ClientOf(self).granted_qos = *granted;
    ++ClientOf(self).grants;
  });
  mosquitto_unsubscribe_callback_set(mqtt, [](mosquitto*, void* self, int id) {
    if (ClientOf(self).on_confirmed) ClientOf(self).on_confirmed(id, "");
  });
  mosquitto_publish_v5_callback_set(mqtt, [](mosquitto*, void* self, int id, int reason,
                                             const mosquitto_property*) {
    if (ClientOf(self).on_confirmed)
      ClientOf(self).on_confirmed(id, reason < MQTT_RC_UNSPECIFIED ? "" : mosquitto_reason_string(reason));
  });
  mosquitto_message_v5_callback_set(
      mqtt, [](mosquitto*, void* self, const mosquitto_message* message, const mosquitto_property* all) {
        MqttClient& client = ClientOf(self);
        ++client.messages;
        client.latest_qos = message->qos;
        const std::string_view payload(static_cast<const char*>(message->payload), message->payloadlen);
        Delivery delivery{message->topic, payload, WallTimeNs(), message->retain};
        if (client.ShowsRetainFlags()) {
          uint32_t id = 0;
          mosquitto_property_read_varint(all, MQTT_PROP_SUBSCRIPTION_IDENTIFIER, &id, false);
          // A broker that restarts may lose the identifiers of a backlog, which comes before the grant.
          delivery.retained = message->retain && id != kLiveId && (id == kOpeningId || client.granted_qos);
          delivery.now_retained = message->retain;
        }
        if (client.on_message) client.on_message(delivery, message->qos > 0);
      });
}

int MqttClient::Connect(const HostPort& address, int keepalive_s) const {
  return mosquitto_connect_bind_v5(handle.get(), address.host.c_str(), address.port, keepalive_s, nullptr,
                                   is_v5 && is_lasting ? ExpiryProperty(kSessionExpiry).get() : nullptr);
}

int MqttClient::Subscribe(const std::string& filter) const {
  // With a clean session, QoS 1 would only make the broker wait for each message's receipt.
  const int qos = is_lasting ? 1 : 0;
  if (!ShowsRetainFlags()) return mosquitto_subscribe(handle.get(), nullptr, filter.c_str(), qos);
  const auto subscribe = [&](uint32_t id, int options) {
    mosquitto_property* list = nullptr;
    mosquitto_property_add_varint(&list, MQTT_PROP_SUBSCRIPTION_IDENTIFIER, id);
    const int result = mosquitto_subscribe_v5(handle.get(), nullptr, filter.c_str(), qos,
                                              options | MQTT_SUB_OPT_RETAIN_AS_PUBLISHED, list);
    mosquitto_property_free_all(&list);
    return result;
  };
  const int result = subscribe(kOpeningId, MQTT_SUB_OPT_SEND_RETAIN_ALWAYS);
  return result == MOSQ_ERR_SUCCESS ? subscribe(kLiveId, MQTT_SUB_OPT_SEND_RETAIN_NEVER) : result;
}

int MqttClient::Disconnect(bool expire_session) const {
  return mosquitto_disconnect_v5(handle.get(), MQTT_RC_NORMAL_DISCONNECTION,
                                 is_v5 && expire_session ? ExpiryProperty({}).get() : nullptr);
}

bool MqttClient::VersionWasRefused() const {
  if (login_result)
    return login_result == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION ||
           login_result == CONNACK_REFUSED_PROTOCOL_VERSION;
  return failure != MOSQ_ERR_SUCCESS && failure != MOSQ_ERR_KEEPALIVE;
}

std::string MqttClient::Explain(int result) const {
  const int error = errno;
  if (login_result.value_or(0) != 0) {
    return fmt::format("the broker said \"{}\" (see --mqtt-user and --mqtt-password-file)",
                       DescribeLogin(*login_result));
  }
  if (disconnect_reason != 0)
    return fmt::format("the broker hung up, saying \"{}\"", mosquitto_reason_string(disconnect_reason));
  if (!logged_error.empty())
    return fmt::format("TLS failed: {} (does the port take mqtts://, and does --mqtt-ca-file fit?)",
                       logged_error);
  switch (result) {
    case MOSQ_ERR_ERRNO:
      return "the connection failed: " + std::generic_category().message(error);
    case MOSQ_ERR_EAI:
      return fmt::format("its name was not found: {}", gai_strerror(error));
    case MOSQ_ERR_KEEPALIVE:
      return "it is not answering";
    case MOSQ_ERR_CONN_LOST:
    case MOSQ_ERR_NO_CONN:
    case MOSQ_ERR_PROTOCOL:
      return login_result
                 ? "the connection closed"
                 : "it hung up before the login: is it a broker, and does it expect mqtt:// or mqtts://?";
    default:
      return mosquitto_strerror(result);
  }
}

}  // namespace takens
