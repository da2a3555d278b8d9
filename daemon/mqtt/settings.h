#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "config/address.h"

namespace takens {

inline constexpr std::string_view kDefaultMqttPrefix = "takens";

// mqtt://HOST[:PORT][/TOPIC], or mqtts:// for TLS.
struct MqttUrl {
  bool tls = false;
  HostPort address;
  std::string topic;  // A filter to subscribe to, or a prefix to publish under.

  std::string ToString() const;
  bool operator==(const MqttUrl&) const = default;
};

bool IsMqttUrl(std::string_view word);
// These throw ConfigError. With no topic, the first takes everything and the second has the default prefix.
MqttUrl ToMqttFilter(const std::string& word);
MqttUrl ToMqttPrefix(const std::string& word);

// As far as the URLs show, with no lookup.
bool IsSameHost(const MqttUrl& a, const MqttUrl& b);
bool IsSameBroker(const MqttUrl& a, const MqttUrl& b);

// How to get into a broker. Empty means none.
struct MqttLogin {
  std::string user;
  std::filesystem::path password_file;
  std::string password;  // As ReadMqttLogin found it there.
  bool cleartext = false;
  std::filesystem::path ca_file;
  std::filesystem::path cert_file;
  std::filesystem::path key_file;

  bool operator==(const MqttLogin&) const = default;
};

// Checks that the login fits the broker and its files can be read, and adds the password. Throws ConfigError.
MqttLogin ReadMqttLogin(MqttLogin login, const MqttUrl& url);

struct MqttBroker {
  MqttUrl url;
  MqttLogin login;
  std::chrono::nanoseconds timeout{0};  // After which one that does not answer is taken for gone.
  // Names a session that the broker keeps between connections. Without it, each has a clean one.
  std::optional<uint64_t> session;

  bool operator==(const MqttBroker&) const = default;
};

struct MqttOutputSettings {
  MqttBroker broker;
  bool retain = false;

  bool operator==(const MqttOutputSettings&) const = default;
};

}  // namespace takens
