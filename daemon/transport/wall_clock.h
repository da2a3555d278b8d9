#pragma once

#include <chrono>
#include <cstdint>

namespace takens {

inline int64_t WallTimeNs() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace takens
