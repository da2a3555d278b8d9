#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include "config/setting.h"

namespace takens {

// librdkafka's, by its own names. The values may be secrets.
using KafkaProperties = std::map<std::string, std::string>;

struct KafkaSettings {
  std::string brokers;  // Empty means that Kafka is off.
  std::string group = "takens";
  std::string input_topic;
  std::string forecast_topic;
  std::string event_topic;
  std::string state_topic;
  int partitions = 12;  // Of an input topic that has to be created.
  bool json_output = false;
  std::chrono::nanoseconds checkpoint_interval = std::chrono::minutes(5);
  std::filesystem::path properties_file;
  KafkaProperties properties;

  bool enabled() const { return !brokers.empty(); }
  bool operator==(const KafkaSettings&) const = default;
};

SettingTable<KafkaSettings> KafkaSettingTable();

// Names the topics that have no name yet, and adds the file's properties beneath the others. Throws
// ConfigError, whose message never repeats a property's value.
void Complete(KafkaSettings& settings);

}  // namespace takens
