#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include "settings/settings.h"

namespace takens {

inline constexpr size_t kMaxStreamNameBytes = 255;
inline constexpr size_t kDefaultMaxStreams = 50'000;

// Gives valid settings for any name. Several threads may call it at once.
using SettingsForName = std::function<StreamSettings(std::string_view stream)>;

struct EngineOptions {
  int threads = 1;  // Shards. Each serves its own share of the streams.
  // The cores that training may use, which may be a fraction. Unset means all but one, and at least one.
  std::optional<double> training_cores;
  // Input waits for training, and the time is ignored, so that output depends on the samples alone.
  bool lockstep = false;
  size_t max_streams = kDefaultMaxStreams;
};

}  // namespace takens
