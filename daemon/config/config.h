#pragma once

#include <filesystem>
#include <vector>

#include "config/daemon_settings.h"
#include "config/layer.h"
#include "config/secrets.h"
#include "config/source_settings.h"
#include "config/stream_rules.h"

namespace takens {

// Everything that takensd runs by, checked.
struct Config {
  DaemonSettings daemon;
  Secrets secrets;
  SourceSettings ingest;  // Its endpoint is empty if the socket is off.
  std::vector<SourceSettings> subscriptions;
  StreamRules streams;
};

// The defaults, then the file's top level, then the flags, then the file's sections. `file` may be empty.
// Throws ConfigError.
Config LoadConfig(const std::filesystem::path& file, const Layer& flags);

}  // namespace takens
