#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "config/glob_set.h"
#include "config/setting.h"
#include "mqtt/settings.h"
#include "text/duration.h"
#include "wire/payload_options.h"
#include "zeromq/subscription.h"

namespace takens {

// Where messages come from, and how they are read.
struct SourceSettings {
  std::string endpoint;
  PayloadOptions payload;
  GlobSet topics;  // Empty means all.
  GlobSet excluded;
  std::string server_key;               // Of a publisher that uses CURVE.
  int64_t timeout_ns = 10 * kSecondNs;  // After which a publisher that does not answer is taken for gone.
  MqttLogin mqtt;
  bool mqtt_clean_session = false;
  uint64_t twin = 0;  // How many sources before it have the same endpoint and user.

  bool is_mqtt() const { return IsMqttUrl(endpoint); }
  MqttBroker broker() const { return {ToMqttFilter(endpoint), mqtt, std::chrono::nanoseconds(timeout_ns)}; }
  SubscriptionOptions publisher() const {
    return {endpoint, SocketPrefixes(), server_key, std::chrono::milliseconds(timeout_ns / kMillisecondNs)};
  }

  // A pattern may fit the stream's name or, outside protobuf, the message's topic.
  bool Takes(std::string_view stream, std::string_view topic) const;
  // Other topics on a shared publisher often carry other formats, and are no fault of anyone's.
  bool LeavesOutTopic(std::string_view topic) const { return !topic.empty() && !Takes(topic, topic); }
  // What to subscribe to, so that the publisher sends as little else as possible and nothing is missed.
  std::vector<std::string> SocketPrefixes() const;

  bool operator==(const SourceSettings&) const = default;
};

SettingTable<SourceSettings> SourceSettingTable();
using SourceLayer = std::vector<Assignment<SourceSettings>>;

// A publisher's endpoint or a broker's URL, in its full spelling. Throws ConfigError.
std::string ToSourceEndpoint(const std::string& word);

// A source to subscribe to: its transport's defaults, and then each layer in turn. Throws ConfigError.
SourceSettings MakeSubscription(const std::string& endpoint,
                                std::initializer_list<const SourceLayer*> layers);

// Throws ConfigError if the settings contradict each other.
void Validate(const SourceSettings& source);

}  // namespace takens
