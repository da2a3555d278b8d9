#pragma once

#include "config/setting.h"
#include "stream/settings.h"

namespace takens {

// Every setting of a stream, for the flags of both programs and for the configuration file.
SettingTable<StreamSettings> ForecastSettings();

}  // namespace takens
