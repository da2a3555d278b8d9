#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "config/address.h"
#include "config/log_level.h"
#include "config/setting.h"
#include "engine/options.h"
#include "http/metrics_settings.h"
#include "kafka/settings.h"
#include "mqtt/settings.h"

namespace takens {

inline constexpr size_t kMaxSources = 1000;

// What only a restart can change.
struct StartupSettings {
  std::optional<std::string> ingest = "tcp://127.0.0.1:7570";
  std::optional<std::string> publish = "tcp://127.0.0.1:7571";
  std::optional<HostPort> http = HostPort{"127.0.0.1", 7572};
  std::filesystem::path curve_key;
  std::filesystem::path curve_clients;

  std::filesystem::path state_dir;
  bool no_state = false;
  std::chrono::milliseconds save_interval{500};
  KafkaSettings kafka;

  std::optional<int> threads;
  std::optional<double> training_cores;
  bool lockstep = false;
  int max_streams = kDefaultMaxStreams;
  std::optional<size_t> max_memory_bytes;
  std::optional<int64_t> forget_after_ns;
  int max_message_mib = 64;
  std::optional<int> publish_queue;
};

// The flags of the settings that differ.
std::vector<std::string_view> Differences(const StartupSettings& a, const StartupSettings& b);

struct DaemonSettings {
  StartupSettings startup;
  std::vector<std::string> subscribe;
  std::optional<MqttUrl> mqtt_publish;
  bool mqtt_retain = false;
  MetricsSettings metrics;
  std::filesystem::path http_token_file;
  std::vector<std::string> http_hosts;
  bool open = false;
  LogLevel log_level = LogLevel::kInfo;
};

SettingTable<DaemonSettings> DaemonSettingTable();

// Throws ConfigError if they contradict each other, or would let strangers in without saying `open`.
void Validate(const DaemonSettings& settings);

// systemd's StateDirectory=, or else the user's own by the XDG rules. Throws ConfigError if there is none.
std::filesystem::path DefaultStateDirectory();

}  // namespace takens
