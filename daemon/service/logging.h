#pragma once

#include <functional>
#include <string>

#include "service_config/config.h"

namespace takens {

// Sends spdlog's and protobuf's logs to standard error or, where that is systemd's journal, straight there
// with their priorities.
void StartLogging(const std::string& program);

void SetLogLevel(LogLevel level);

// A log for any thread, whose warnings are throttled together.
std::function<void(LogLevel, const std::string&)> MakeThrottledLog();

}  // namespace takens
