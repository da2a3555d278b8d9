#pragma once

#include <optional>
#include <vector>

#include "engine/engine_clock.h"
#include "engine/report.h"
#include "events/event.h"
#include "settings/settings.h"

namespace takens {

// What stays in memory of a stream that sleeps: enough to list it, and to end it, without reading the disk.
struct Sleeper {
  StreamReport report;
  StreamSettings settings;     // Those of the report. The saved stream may have earlier ones.
  std::vector<Event> endings;  // What a reset would raise.
  std::optional<EngineClock::TimePoint> unreadable_since;
};

}  // namespace takens
