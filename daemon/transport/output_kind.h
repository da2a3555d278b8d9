#pragma once

#include <cstdint>

namespace takens {

enum class OutputKind : uint8_t { kForecast, kEvent };

}  // namespace takens
