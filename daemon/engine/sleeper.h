#pragma once

#include <vector>

#include "engine/report.h"
#include "events/event.h"
#include "settings/settings.h"

namespace takens {

// What stays in memory of a stream that sleeps: enough to list it, and to end it, without reading the disk.
struct Sleeper {
  StreamReport report;
  StreamSettings settings;     // Those of the report. The saved stream may have earlier ones.
  std::vector<Event> endings;  // What a reset would raise.
  bool failed_to_wake = false;
};

}  // namespace takens
