#include "mqtt/settings.h"

#include <fmt/format.h>
#include <mosquitto.h>

#include <algorithm>

#include "config/read_file.h"
#include "config/words.h"
#include "text/ascii.h"
#include "text/printable.h"

namespace takens {
namespace {

constexpr int kPlainPort = 1883;
constexpr int kTlsPort = 8883;
constexpr size_t kMaxMqttTopicBytes = 1024;
constexpr int kMaxMqttPrefixLevels = 32;

bool IsMqttText(std::string_view text) {
  return text.size() <= kMaxMqttTopicBytes &&
         mosquitto_validate_utf8(text.data(), static_cast<int>(text.size())) == MOSQ_ERR_SUCCESS;
}

MqttUrl ParseMqttUrl(const std::string& word, std::string_view form) {
  std::string_view rest = word;
  const bool tls = Consume(rest, "mqtts://");
  const bool plain = !tls && Consume(rest, "mqtt://");
  std::string authority(ConsumeWhile(rest, [](char c) { return c != '/'; }));
  if (authority.find(':') == std::string::npos || authority.ends_with(']'))
    authority += fmt::format(":{}", tls ? kTlsPort : kPlainPort);
  const std::optional<HostPort> address = tls || plain ? ParseHostPort(authority) : std::nullopt;
  if (!address && word.find('@') != std::string::npos) {
    // Without the word, which would put the password in the log.
    throw ConfigError("give a broker's login with --mqtt-user and --mqtt-password-file, not in its URL");
  }
  if (!address || address->port == 0 || address->host.find('*') != std::string::npos) RefuseWord(word, form);
  Consume(rest, "/");
  return {tls, *address, std::string(rest)};
}

}  // namespace

std::string MqttUrl::ToString() const {
  return fmt::format("{}://{}/{}", tls ? "mqtts" : "mqtt", address.ToString(), topic);
}

bool IsMqttUrl(std::string_view word) { return word.starts_with("mqtt://") || word.starts_with("mqtts://"); }

MqttUrl ToMqttFilter(const std::string& word) {
  MqttUrl url = ParseMqttUrl(word, "mqtt://HOST[:PORT]/FILTER");
  if (url.topic.empty()) url.topic = "#";
  if (url.topic.starts_with("$share/") || url.topic.starts_with("$queue/")) {
    throw ConfigError(
        fmt::format("{} is a shared subscription, which would split each stream between its readers: give "
                    "each daemon a plain filter of its own, or scale out with --kafka",
                    Quoted(url.topic)));
  }
  if (!IsMqttText(url.topic) || mosquitto_sub_topic_check(url.topic.c_str()) != MOSQ_ERR_SUCCESS ||
      url.topic.find('*') != std::string::npos) {
    RefuseWord(url.topic, "an MQTT topic filter, where + is one whole level and a last # is all the rest");
  }
  return url;
}

MqttUrl ToMqttPrefix(const std::string& word) {
  MqttUrl url = ParseMqttUrl(word, "mqtt://HOST[:PORT]/PREFIX");
  while (url.topic.ends_with('/')) url.topic.pop_back();
  if (url.topic.empty()) url.topic = kDefaultMqttPrefix;
  if (!IsMqttText(url.topic) || mosquitto_pub_topic_check(url.topic.c_str()) != MOSQ_ERR_SUCCESS ||
      std::ranges::count(url.topic, '/') >= kMaxMqttPrefixLevels) {
    RefuseWord(url.topic, fmt::format("a topic of at most {} levels, with no + or #", kMaxMqttPrefixLevels));
  }
  return url;
}

bool IsSameHost(const MqttUrl& a, const MqttUrl& b) {
  const auto spelling = [](const MqttUrl& url) {
    const std::string_view host = url.address.host;
    return host == "127.0.0.1" || host == "::1" ? "localhost"
                                                : host.substr(0, host.size() - host.ends_with('.'));
  };
  return EqualIgnoringCase(spelling(a), spelling(b));
}

bool IsSameBroker(const MqttUrl& a, const MqttUrl& b) {
  const auto port = [](const MqttUrl& url) {
    return url.address.port == kTlsPort ? kPlainPort : url.address.port;
  };
  return IsSameHost(a, b) && port(a) == port(b);
}

MqttLogin ReadMqttLogin(MqttLogin login, const MqttUrl& url) {
  const auto demand = [&](bool holds, std::string_view complaint) {
    if (!holds) throw ConfigError(fmt::format("{}: {}", Printable(url.ToString()), complaint));
  };
  const bool local = url.address.host == "localhost" || IsLoopback(url.address.host);
  demand(IsMqttText(login.user), "--mqtt-user must be short UTF-8 text with no control characters");
  demand(login.password_file.empty() || !login.user.empty(), "--mqtt-password-file needs --mqtt-user");
  demand(login.password_file.empty() || url.tls || local || login.cleartext,
         "the password would cross the network unencrypted: use mqtts://, or allow it with --mqtt-cleartext");
  demand(login.cert_file.empty() == login.key_file.empty(),
         "--mqtt-cert-file and --mqtt-key-file go together");
  demand(url.tls || (login.ca_file.empty() && login.cert_file.empty()), "certificates need mqtts://");

  for (const auto& [path, what] : {std::pair(login.ca_file, "the MQTT CA certificate"),
                                   {login.cert_file, "the MQTT client certificate"},
                                   {login.key_file, "the MQTT client key"}}) {
    if (!path.empty() && ReadSettingsFile(path, what).find("-----BEGIN ") == std::string::npos)
      throw ConfigError(fmt::format("{}, {}, is not in PEM format", Printable(path.native()), what));
  }
  if (login.password_file.empty()) return login;

  // Spaces may be part of a password. An editor's byte-order mark and line ending are not.
  const std::string contents = ReadSettingsFile(login.password_file, "the MQTT password");
  std::string_view password = contents;
  Consume(password, "\ufeff");
  password = password.substr(0, password.find_last_not_of("\r\n") + 1);
  if (password.empty() || password.size() > UINT16_MAX ||
      password.find_first_of(std::string_view("\r\n\0", 3)) != std::string_view::npos) {
    throw ConfigError(Printable(login.password_file.native()) + " must hold the password alone, on one line");
  }
  login.password = password;
  return login;
}

}  // namespace takens
