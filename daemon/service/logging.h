#pragma once

#include "config/daemon_settings.h"

namespace takens {

// Sends spdlog's and protobuf's logs to standard error or, where that is systemd's journal, straight there
// with their priorities.
void StartLogging();

void SetLogLevel(LogLevel level);

}  // namespace takens
