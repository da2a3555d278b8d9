#pragma once

#include "config/setting.h"
#include "settings/settings.h"

namespace takens {

// Every setting of a stream, for the flags of both programs and for the configuration file.
SettingTable<StreamSettings> ForecastSettings();

// A number of steps, or a duration. Throws ConfigError.
Extent ToExtent(const std::string& word);

}  // namespace takens
