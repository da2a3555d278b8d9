#pragma once

#include <optional>
#include <set>
#include <string>

#include "service_config/daemon_settings.h"

namespace takens {

// What the files named in the settings hold. Keys are in Z85.
struct Secrets {
  std::string curve_secret_key;
  std::optional<std::set<std::string>> curve_clients;  // Unset means that the sockets are not encrypted.
  std::string http_token;
};

// These throw ConfigError, whose message never repeats a file's contents.
std::string ReadToken(const std::filesystem::path& path);
Secrets ReadSecrets(const DaemonSettings& settings);

}  // namespace takens
