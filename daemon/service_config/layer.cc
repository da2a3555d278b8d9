#include "service_config/layer.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "config/flags.h"
#include "config/forecast_settings.h"

namespace takens {
namespace {

// Given `keys`, it adds only those settings. A key that two tables share is the first one's flag.
template <class Target>
void AddRecordedFlags(CLI::App& command, const std::string& group, SettingTable<Target> table,
                      std::vector<Assignment<Target>>& assignments,
                      std::initializer_list<std::string_view> keys = {}) {
  for (const Setting<Target>& row : table) {
    if (keys.size() > 0 && std::ranges::count(keys, row.key) == 0) continue;
    if (command.get_option_no_throw(FlagName(row.key)) != nullptr) continue;
    AddFlag(
        command, group, row.key, row.arity, row.placeholder, row.help,
        [&row, &assignments](const Words& words) { assignments.push_back(CheckedAssignment(row, words)); });
  }
}

}  // namespace

void AddSourceFlags(CLI::App& command, Layer& layer) {
  AddRecordedFlags(command, "Input settings", SourceSettingTable(), layer.source);
}

void AddBridgeFlags(CLI::App& command, Layer& layer) {
  AddRecordedFlags(command, "Kafka settings", KafkaSettingTable(), layer.kafka,
                   {"kafka", "kafka_group", "kafka_input", "kafka_forecasts", "kafka_events",
                    "kafka_partitions", "kafka_properties", "kafka_property"});
  AddRecordedFlags(
      command, "Sockets", DaemonSettingTable(), layer.daemon,
      {"subscribe", "ingest", "publish", "mqtt_publish", "mqtt_retain", "max_message_mib", "publish_queue",
       "curve_key", "curve_clients", "open", "log_level", "state_dir", "no_state"});
  AddSourceFlags(command, layer);
}

void AddDaemonFlags(CLI::App& command, Layer& layer) {
  AddRecordedFlags(command, "Daemon settings", DaemonSettingTable(), layer.daemon);
  AddRecordedFlags(command, "Kafka settings", KafkaSettingTable(), layer.kafka);
  AddSourceFlags(command, layer);
  AddRecordedFlags(command, "Forecast settings", ForecastSettings(), layer.stream);
}

}  // namespace takens
