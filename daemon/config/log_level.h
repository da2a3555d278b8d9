#pragma once

#include <cstdint>

namespace takens {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError };

}  // namespace takens
