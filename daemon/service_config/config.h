#pragma once

#include <filesystem>
#include <vector>

#include "config/stream_rules.h"
#include "service_config/daemon_settings.h"
#include "service_config/layer.h"
#include "service_config/secrets.h"
#include "service_config/source_settings.h"

namespace takens {

// Whose settings they are: takensd's, or those of `takens bridge`.
enum class Role : uint8_t { kDaemon, kBridge };

// Everything that takensd runs by, checked.
struct Config {
  DaemonSettings daemon;
  Secrets secrets;
  SourceSettings ingest;  // Its endpoint is empty if the socket is off. A Kafka worker reads its topic so.
  std::vector<SourceSettings> subscriptions;
  std::optional<MqttOutputSettings> mqtt_output;
  StreamRules streams;
};

// The defaults, then the file's top level, then the flags, then the file's sections. `file` may be empty.
// Throws ConfigError.
Config LoadConfig(const std::filesystem::path& file, const Layer& flags, Role role = Role::kDaemon);

// Makes `next` fit a daemon that was started with `running`, and returns the flags whose new values that
// undoes. Throws ConfigError if what remains would leave a bound address unprotected.
std::string KeepStartupSettings(const Config& running, Config& next);

}  // namespace takens
