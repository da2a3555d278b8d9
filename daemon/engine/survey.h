#pragma once

#include <functional>
#include <string_view>

#include "engine/report.h"

namespace takens {

// What costs next to nothing to know about a stream.
struct Glance {
  std::string_view stream;
  StreamState state = StreamState::kWarmingUp;
  bool has_alarm = false;
};

// A walk over all streams in order of name, which holds only a few reports at a time.
struct Survey {
  // Is asked once about each stream, in no set order, while its shard waits. Never from two threads at once.
  std::function<bool(const Glance&)> wants;
  // Gets the report and forecast of each that is wanted. Returning false ends the walk.
  std::function<bool(const StreamReport&)> take;
};

}  // namespace takens
