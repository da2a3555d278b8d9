#include "service_config/shared_password.h"

#include <fmt/format.h>

#include <algorithm>

#include "text/printable.h"

namespace takens {

std::vector<MqttUrl> BrokersOfSharedLogin(const DaemonSettings& daemon,
                                          const std::vector<SourceSection>& sections) {
  std::vector<MqttUrl> brokers;
  if (daemon.mqtt_publish) brokers.push_back(*daemon.mqtt_publish);
  for (const std::string& endpoint : daemon.subscribe) {
    if (IsMqttUrl(endpoint)) brokers.push_back(ToMqttFilter(endpoint));
  }
  const auto sets_password = [](const auto& assignment) {
    return assignment.setting->key == "mqtt_password_file";
  };
  for (const SourceSection& section : sections) {
    if (IsMqttUrl(section.endpoint) && std::ranges::none_of(section.assignments, sets_password))
      brokers.push_back(ToMqttFilter(section.endpoint));
  }
  return brokers;
}

void CheckSharedPassword(const MqttLogin& shared, const std::vector<MqttUrl>& brokers) {
  if (shared.password_file.empty()) return;
  const auto other =
      std::ranges::find_if(brokers, [&](const MqttUrl& url) { return !IsSameHost(url, brokers[0]); });
  if (other == brokers.end()) return;
  throw ConfigError(
      fmt::format("--mqtt-password-file at the top level would go to both {0} and {1}: give {1} a [[source]] "
                  "section with an "
                  "mqtt_password_file of its own, or with mqtt_password_file = \"\" for none",
                  Printable(brokers[0].address.host), Printable(other->address.host)));
}

}  // namespace takens
