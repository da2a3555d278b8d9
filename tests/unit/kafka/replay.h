#pragma once

#include "kafka/state_image.h"

namespace takens {

inline void Replay(const StateBatch& batch, StateImage& image) {
  for (const auto& [key, value] : batch.records()) image.Apply(key, value);
}

}  // namespace takens
