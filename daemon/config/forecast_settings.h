#pragma once

#include "config/setting.h"
#include "settings/settings.h"

namespace takens {

// It is an input setting too.
inline constexpr std::string_view kTimezoneHelp =
    "Of the calendar, and of times that state none, such as Europe/Berlin [UTC]";

// Every setting of a stream, for the flags of both programs and for the configuration file.
SettingTable<StreamSettings> ForecastSettings();

// A number of steps, or a duration. Throws ConfigError.
Extent ToExtent(const std::string& word);

}  // namespace takens
