#pragma once

#include "series/table.h"

namespace takens {

// Copies the newest values that are not NaN, newest first, and returns them.
inline std::span<double> NewestValues(const Table& table, std::span<double> room) {
  size_t count = 0;
  for (auto value = table.target.rbegin(); value != table.target.rend() && count < room.size(); ++value) {
    if (!std::isnan(*value)) room[count++] = *value;
  }
  return room.first(count);
}

}  // namespace takens
