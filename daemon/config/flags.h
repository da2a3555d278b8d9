#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "config/setting.h"
#include "settings/settings.h"

namespace takens {

// Adds the forecast settings to a command. Parsing fills `settings`, and a bad value is a CLI::ParseError
// that names its flag. The caller then validates the settings as a whole.
// A command that already has `--missing` or `--timezone`, for the file that it reads, keeps its own.
// Given `keys`, it adds only those settings.
void AddForecastFlags(CLI::App& command, StreamSettings& settings,
                      std::span<const std::string_view> keys = {});

// "max_streams" gives "--max-streams".
std::string FlagName(std::string_view key);

void AddFlag(CLI::App& command, const std::string& group, std::string_view key, Arity arity,
             std::string_view placeholder, std::string_view help, std::function<void(const Words&)> take);

}  // namespace takens
