#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace takens {

// Throws ConfigError, which calls the file `what`, if it cannot be read or is too large for settings.
std::string ReadSettingsFile(const std::filesystem::path& path, std::string_view what);

}  // namespace takens
