#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "settings/settings.h"

namespace takens {

inline constexpr size_t kMaxStreamNameBytes = 255;
inline constexpr size_t kDefaultMaxStreams = 50'000;

// Gives valid settings for any name. Several threads may call it at once, some under the intake's lock.
using SettingsForName = std::function<StreamSettings(std::string_view stream)>;

struct EngineOptions {
  int threads = 1;            // Shards. Each serves its own share of the streams.
  double training_cores = 1;  // It may be a fraction.
  // Input waits for training, and the time is ignored, so that output depends on the samples alone.
  bool lockstep = false;
  size_t max_streams = kDefaultMaxStreams;  // Of those awake.
  // Of those asleep or forgotten, unless `max_streams` is more. Twice a full fleet, so that one can fall
  // silent whole beside as many names that are gone for good.
  size_t max_dormant = 2 * kDefaultMaxStreams;
  int64_t forget_after_ns = 0;  // Of silence. 0 for never.
};

// The process's memory.
struct MemoryState {
  size_t used_bytes = 0;
  size_t limit_bytes = SIZE_MAX;
  // What the streams may count on growing to. It is more than the limit if the user has stated more than
  // there is, as one may whose histories will take years to fill.
  size_t stated_bytes = SIZE_MAX;
};

}  // namespace takens
