#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace takens {

// systemd hides a sandboxed unit's credentials from its ExecReload=, although the daemon still has them.
// That is no fault of the settings, so this is no ConfigError.
class HiddenCredential : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws ConfigError, which calls the file `what`, if it cannot be read or is too large for settings.
std::string ReadSettingsFile(const std::filesystem::path& path, std::string_view what);

}  // namespace takens
